// A file that is dropped, pasted or chosen is searched by; on the pages of copies, it is traced.
import { changed, go } from "./location.js";
import { library } from "./state.js";
import { upload } from "./uploads.js";
import { traceFile } from "./views/trace.js";

const isTracing = () => ["/copies", "/trace", "/compare"].includes(location.pathname);

async function searchBy(file) {
  const { example } = await upload("examples", file, library.upload_limit_mb);
  go(changed({ example, name: file.name, right: null, wrong: null, top: null }, "/"));
}

export function acceptExamples(form) {
  const chooser = form.querySelector("[type=file]");
  const take = (event, files) => {
    document.body.classList.remove("dropping");
    if (!files?.length) return;
    event.preventDefault();
    (isTracing() && event.target !== chooser ? traceFile : searchBy)(files[0]);
  };
  form.querySelector("#by-example").addEventListener("click", () => chooser.click());
  chooser.addEventListener("change", (event) => {
    take(event, chooser.files);
    chooser.value = "";
  });
  addEventListener("paste", (event) => take(event, event.clipboardData?.files));
  addEventListener("drop", (event) => take(event, event.dataTransfer?.files));
  addEventListener("dragleave", (event) => event.relatedTarget || take(event, []));
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.add("dropping");
    document.body.dataset.drop = isTracing() ? "Drop a clip, picture or sound file to trace it" : "Drop a picture or clip to search by it";
  });
}
