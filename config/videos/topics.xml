<?xml version="1.0" encoding="UTF-8"?>
<!-- Model-labelled topics for config/videos.yaml -->
<videoTopics>
<videoTopic num="0001">
<textDescription text="Find shots of a rocket engine firing, with flames"/>
<videoExample src="videos/tos-first-100s.mp4" start="00m11.100s" stop="00m13.358s"/>
</videoTopic>
<videoTopic num="0002">
<textDescription text="Find shots of a man holding a gun"/>
<videoExample src="videos/tos-first-100s.mp4" start="01m22.225s" stop="01m24.733s"/>
</videoTopic>
<videoTopic num="0003">
<textDescription text="Find shots of tall buildings in a city"/>
<videoExample src="videos/skyline-v1.m4v" start="00m00.100s" stop="00m04.905s"/>
</videoTopic>
<videoTopic num="0004">
<textDescription text="Find shots of one or more cars"/>
<videoExample src="videos/bikes.mp4" start="00m01.300s" stop="00m02.940s"/>
</videoTopic>
<videoTopic num="0005">
<textDescription text="Find shots of flowers in close-up"/>
<videoExample src="videos/flower.mp4" start="00m00.100s" stop="00m04.905s"/>
<imageExample src="corel5k/img/c02782972.jpg"/>
</videoTopic>
<videoTopic num="0006">
<textDescription text="Find shots of a bird"/>
<imageExample src="corel5k/img/c02d01977.jpg"/>
<imageExample src="corel5k/img/c11e69b59.jpg"/>
</videoTopic>
<videoTopic num="0007">
<textDescription text="Find shots of a butterfly"/>
</videoTopic>
<videoTopic num="0008">
<textDescription text="Find shots of a squirrel gliding through the air"/>
<imageExample src="corel5k/img/c32459bad.jpg"/>
<imageExample src="corel5k/img/c44ac2ae4.jpg"/>
</videoTopic>
<videoTopic num="0009">
<textDescription text="Find shots of a man wearing a suit"/>
<videoExample src="videos/carphone-pristine.mp4" start="00m00.100s" stop="00m03.904s"/>
</videoTopic>
<videoTopic num="0010">
<textDescription text="Find shots of plastic bottles"/>
</videoTopic>
<videoTopic num="0011">
<textDescription text="Find shots of a wooden chair"/>
</videoTopic>
<videoTopic num="0012">
<textDescription text="Find shots of a title card or credits on a plain background"/>
<videoExample src="videos/tos-first-100s.mp4" start="00m01.642s" stop="00m05.150s"/>
<videoExample src="videos/tos-first-100s.mp4" start="01m04.558s" stop="01m09.817s"/>
</videoTopic>
<videoTopic num="0013">
<textDescription text="Find shots of the Big Buck Bunny title"/>
</videoTopic>
<videoTopic num="0014">
<textDescription text="Find shots of NASA's hot fire test being announced"/>
</videoTopic>
<videoTopic num="0015">
<textDescription text="Find shots of the Artemis missions"/>
</videoTopic>
<videoTopic num="0016">
<textDescription text="Find shots of someone asking for the lord of the universe"/>
</videoTopic>
<videoTopic num="0017">
<textDescription text="Find shots of the narrator speaking of a teacher"/>
</videoTopic>
<videoTopic num="0018">
<textDescription text="Find shots of an artist who reuses things from the internet"/>
</videoTopic>
<videoTopic num="0019">
<textDescription text="Find shots of a writer's stories being mentioned"/>
</videoTopic>
<videoTopic num="0020">
<textDescription text="Find shots of copyright being explained"/>
</videoTopic>
<videoTopic num="0021">
<textDescription text="Find shots of questions about commercial use and modification"/>
</videoTopic>
<videoTopic num="0022">
<textDescription text="Find shots of songs and videos that are free to remix"/>
</videoTopic>
</videoTopics>
