"""Every parser that we wrote, each with well-formed files to damage."""

from pathlib import Path

from shotdex.evaluation.runs import read_run, run_text
from shotdex.experiments.sweeps import expand_runs
from shotdex.export.rows import parse_hits
from shotdex.inputs.archive_catalogue import read_archive_catalogue
from shotdex.inputs.copies import read_copy_truth, read_relatives
from shotdex.inputs.documents import read_documents
from shotdex.inputs.judgments import read_captions, read_judgments
from shotdex.inputs.labels import read_labels
from shotdex.inputs.names import read_names
from shotdex.inputs.ontology import read_ontology
from shotdex.inputs.qrels import read_qrels
from shotdex.inputs.settings_file import read_settings_file
from shotdex.inputs.shot_ids import read_shot_ids
from shotdex.inputs.shot_reference import read_shot_reference
from shotdex.inputs.splits import read_splits
from shotdex.inputs.text import read_text
from shotdex.inputs.thesaurus import read_thesaurus
from shotdex.inputs.topics import read_topics
from shotdex.inputs.transcripts import read_subtitles, read_transcripts
from shotdex.media.metadata import read_info_json, read_meta_xml
from shotdex.search.syntax import parse_query
from shotdex.workflow.config import Config


def _settings(path):
    config = Config.check(read_settings_file(path))
    return config, [run.name for run in expand_runs(config.runs or {}, {})]


def _hits(path):
    hits = parse_hits(read_text(path), path)
    for hit in hits:
        bytes(hit.video).decode(errors="replace"), hit.label.encode(), float(hit.end or 0)
        assert "\0" not in str(hit.video)
    return hits


_SETTINGS = """keyframes: {size: 320}
collections:
  c: &c {videos: [a, b], validation: 0.3, copies: {count: 3, lengths: [3, 4]}}
  d: {<<: *c, unit: video}
runs:
  best-frame: {}
  s:
    base: CMU1
    depth: [5, 10]
    experts: {text: 1}
    combinations: {near: {keyframes: {min_gap: 1.5}}}
"""
_MPEG7 = """<Mpeg7><Video><MediaUri>a.mp4</MediaUri><TemporalDecomposition>
<VideoSegment id="shot1_1"><MediaTime><MediaTimePoint>T00:00:01:5F25</MediaTimePoint>
<MediaDuration>PT2S3N25F</MediaDuration></MediaTime></VideoSegment>
</TemporalDecomposition></Video></Mpeg7>"""
_TOPICS = """<videoTopics><videoTopic num="0901"><textDescription text="a red kite"/>
<videoExample src="a.mpg" start="01m02.500s" stop="01m05.000s"/></videoTopic></videoTopics>"""
_RUN = """<videoSearchResults><videoSearchRunResult><videoSearchTopicResult tNum="1">
<item seqNum="1" shotId="a"/><item seqNum="2" shotId="b"/>
</videoSearchTopicResult></videoSearchRunResult></videoSearchResults>"""
_ASS = """[Script Info]
[V4+ Styles]
Style: Default,Arial,20,&H00FFFFFF,&H000000FF,&H00000000,&H00000000,0,0,0,0,100,100,0,0,1,2,2,2
[Events]
Dialogue: 0,0:00:01.00,0:00:02.50,Default,,0,0,0,,{\\i1}fish\\Nand chips
"""
_INFO = '{"title": "a <b>b</b>", "chapters": [{"title": "c", "start_time": 0, "end_time": 2}]}'

# By file name.
READERS = {
    "settings.yaml": (_settings, _SETTINGS),
    "topics.txt": (read_topics, "501 a red kite\n502: a dog\n"),
    "topics.csv": (read_topics, "id,text,example,start,end\n1,a kite,a.mp4,1.5,0:02\n"),
    "topics.xml": (read_topics, _TOPICS),
    "qrels.txt": (read_qrels, "1 0 a 1 1\n1 0 b 2 -1\n2 0 a 1 0\n"),
    "judgments.csv": (read_judgments, "topic;file;start;end;relevance\n1;a.mp4;1,5;2;1\n"),
    "captions.csv": (read_captions, 'file,caption\na.mp4,"a dog, running"\n'),
    "labels.tsv": (read_labels, "file\tconcept\tshot\tjudgment\na.mp4\tdog\t2\tyes\n"),
    "concepts.txt": (read_names, "dog\nred kite: a bird\n"),
    "concepts.csv": (read_names, "id,concept,description\n1,dog,a pet\n"),
    "ontology.txt": (read_ontology, "cat implies animal\nnight excludes day\n"),
    "parts.csv": (read_splits, "file,split\na.mp4,train\nb.mp4,test\n"),
    "truth.csv": (read_copy_truth, "query,transformation,file,start,end\n1,gamma,a.mp4,2,6\n"),
    "families.csv": (read_relatives, "file,family\na.mp4,x\nb.mp4,x\n"),
    "catalogue.csv": (read_archive_catalogue, "file,title,keywords\na.mp4,A day,sea\n"),
    "documents.jsonl": (
        lambda path: read_documents(path, labelled=True),
        '{"id": 1, "title": "a", "labels": ["b"]}\n{"id": "c", "title": "", "labels": []}\n',
    ),
    "thesaurus.dat": (lambda path: read_thesaurus(path, {"sad"}), "UTF-8\nsad|1\n(adj)|glum (a)\n"),
    "1.mp7.xml": (read_shot_reference, _MPEG7),
    "1.msb": (read_shot_reference, "0 24\n25 49\n"),
    "shots.csv": (read_shot_ids, "file,shot,first,last\na.mp4,1,0,24\n"),
    "transcripts.csv": (read_transcripts, "file,start,end,text\na.mp4,1,2,good evening\n"),
    "a.srt": (read_subtitles, "1\n00:00:01,000 --> 00:00:02,500\n<i>fish</i> &#38;\nchips\n"),
    "a.vtt": (read_subtitles, "WEBVTT\n\n00:01.000 --> 00:02.000\ngood<00:01.500><c> day</c>\n"),
    "a.ass": (read_subtitles, _ASS),
    "a.info.json": (read_info_json, _INFO),
    "a_meta.xml": (read_meta_xml, "<metadata><title>A &amp; b</title></metadata>"),
    "run.txt": (lambda path: run_text(read_run(path), "r"), "1 0 a 1 0.5 r\n1 0 b 2 0.25 r\n"),
    "run.xml": (lambda path: run_text(read_run(path), "r"), _RUN),
    "hits.json": (_hits, '[{"video": "a.mp4", "start": 1, "end": 2.5, "label": "b"}]'),
    "hits.csv": (_hits, "video,start,end,label\na.mp4,1,2.5,b\n"),
    "query.txt": (lambda path: parse_query(read_text(path)), '"a red" bus -car folder:news'),
}


def read(path: Path):
    return READERS[path.name][0](path)
