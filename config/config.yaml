# yaml-language-server: $schema=config.schema.json
# Every key is explained in docs/configuration.md.

pictures:
  model: google/siglip-base-patch16-224
