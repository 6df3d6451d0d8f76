"""Train the shot boundary network on simulated edits, in three steps that share a work folder.

apt-get download opencv-doc tuxpaint-data tuxpaint-stamps-default mate-backgrounds
for deb in *.deb; do dpkg -x "$deb" work/packages; done
python tools/shot_training/train.py film work
python tools/shot_training/train.py edit work --seed 1    # again with other seeds for more
python tools/shot_training/train.py fit work
"""

import argparse
from pathlib import Path

import numpy as np
from reels import labelled_cues
from scenes import TAKE_FRAMES, film_scene, load_props

from shotdex.shots.network import CUT, DILATIONS, STEADY, WEIGHTS
from shotdex.shots.sketch import SHAPE

SCENES = 3000
REELS = 2500
CHANNELS = 64


def film(args):
    props = load_props(args.work / "packages")
    shape = (SCENES, 2, TAKE_FRAMES, *SHAPE)
    takes = np.lib.format.open_memmap(args.work / "takes.npy", "w+", np.uint8, shape)
    for scene in range(SCENES):
        takes[scene] = film_scene(props, np.random.default_rng([args.seed, scene]))


def edit(args):
    takes = np.asarray(np.load(args.work / "takes.npy", mmap_mode="r"))
    rng = np.random.default_rng(args.seed)
    cues, labels = zip(*(labelled_cues(takes, rng) for _ in range(REELS)), strict=True)
    np.savez(
        args.work / f"reels-{args.seed}.npz",
        cues=np.array(cues, np.float16),
        labels=np.array(labels, np.uint8),
    )


def fit(args):
    import torch
    from torch import nn

    torch.manual_seed(args.seed)
    parts = [np.load(path) for path in sorted(args.work.glob("reels-*.npz"))]
    cues, labels = (np.concatenate([part[key] for part in parts]) for key in ("cues", "labels"))
    sample = cues[:300].astype(np.float32)
    mean, deviation = sample.mean(axis=(0, 1)), sample.std(axis=(0, 1))
    earlier = dict(np.load(args.resume)) if args.resume else {}
    mean, deviation = earlier.pop("mean", mean), earlier.pop("deviation", deviation)
    cues, labels = torch.from_numpy(cues), torch.from_numpy(labels).long()
    for reel in cues:
        reel[:] = (reel - torch.from_numpy(mean)) / torch.from_numpy(deviation)

    layers = nn.ModuleDict(
        {"in": nn.Linear(len(mean), 2 * CHANNELS), "narrow": nn.Linear(2 * CHANNELS, CHANNELS)}
    )
    for i in range(len(DILATIONS)):
        layers[f"gather{i}"] = nn.Linear(3 * CHANNELS, CHANNELS)
        layers[f"mix{i}"] = nn.Linear(CHANNELS, CHANNELS)
    layers["out"] = nn.Linear(CHANNELS, 4)
    if earlier:
        layers.load_state_dict({name: torch.from_numpy(value) for name, value in earlier.items()})

    def forward(x):
        """The same sums as `shotdex.shots.network.classify`, padded to keep every tick."""
        x = layers["narrow"](layers["in"](x).relu())
        for i, step in enumerate(DILATIONS):
            padded = nn.functional.pad(x, (0, 0, step, step))
            around = torch.cat([padded[:, : -2 * step], x, padded[:, 2 * step :]], dim=2)
            x = x + layers[f"mix{i}"](layers[f"gather{i}"](around).relu())
        return layers["out"](x)

    optimiser = torch.optim.AdamW(layers.parameters(), weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, args.rate, args.steps, pct_start=0.1)
    importance = torch.ones(4)
    importance[STEADY], importance[CUT] = 1.5, 3
    losses = []
    for step in range(1, args.steps + 1):
        batch = torch.randint(len(cues), (8,))
        with torch.autocast("cpu", torch.bfloat16):
            scores = forward(cues[batch].bfloat16())
        loss = nn.functional.cross_entropy(
            scores.float().transpose(1, 2), labels[batch], importance
        )
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(layers.parameters(), 1)
        optimiser.step()
        schedule.step()
        losses.append(loss.item())
        if step % 500 == 0:
            print(f"step {step}: loss {np.mean(losses[-500:]):.4f}", flush=True)
    weights = {
        name: value.numpy().astype(np.float16) for name, value in layers.state_dict().items()
    }
    np.savez(args.weights, mean=mean, deviation=deviation, **weights)


if __name__ == "__main__":
    steps = {step.__name__: step for step in (film, edit, fit)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("step", choices=steps)
    parser.add_argument("work", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--steps", type=int, default=6000, help="batches to fit on")
    parser.add_argument("--weights", type=Path, default=WEIGHTS, help="where to write the result")
    parser.add_argument("--rate", type=float, default=4e-3, help="the peak learning rate")
    parser.add_argument("--resume", type=Path, help="weights to start from")
    arguments = parser.parse_args()
    steps[arguments.step](arguments)
