<?xml version="1.0" encoding="UTF-8"?>
<videoTopics>
<videoTopic num="0001">
<textDescription text="Find shots of a rocket on a launch pad"/>
<imageExample src="examples/rocket.jpg"/>
</videoTopic>
<videoTopic num="0002">
<textDescription text="Find shots of a cartoon rabbit"/>
<videoExample src="examples/bigbuckbunny.mp4" start="00m00.000s" stop="00m01.000s"/>
</videoTopic>
<videoTopic num="0003">
<textDescription text="Find shots of a bicycle"/>
<videoExample src="examples/bikes.mp4" start="00m00.000s" stop="00m02.000s"/>
</videoTopic>
<videoTopic num="0004">
<textDescription text="Find shots of a man talking in a car"/>
<videoExample src="examples/carphone_pristine.mp4" start="00m00.000s" stop="00m01.000s"/>
</videoTopic>
<videoTopic num="0005">
<textDescription text="Find shots of a cat"/>
<imageExample src="examples/chelsea.jpg"/>
</videoTopic>
<videoTopic num="0006">
<textDescription text="Find shots of a cup of coffee"/>
<imageExample src="examples/coffee.jpg"/>
</videoTopic>
<videoTopic num="0007">
<textDescription text="Find shots of a motorcycle"/>
<imageExample src="examples/motorcycle_left.jpg"/>
</videoTopic>
<videoTopic num="0008">
<textDescription text="Find shots of stars and galaxies"/>
<imageExample src="examples/hubble_deep_field.jpg"/>
</videoTopic>
<videoTopic num="0009">
<textDescription text="Find shots of the astronaut Eileen Collins"/>
<imageExample src="examples/astronaut.jpg"/>
</videoTopic>
</videoTopics>
