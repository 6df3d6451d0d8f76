// Search by a picture or clip that is dropped, pasted or chosen.
import { api } from "./api.js";
import { toast } from "./dom.js";
import { changed, go } from "./location.js";
import { library } from "./state.js";

async function searchBy(file) {
  if (file.size > library.upload_limit_mb * 1e6) {
    throw new Error(`${file.name} is past the limit of ${library.upload_limit_mb} MB.`);
  }
  const note = toast(`Reading ${file.name}…`, 0);
  const sent = api("examples", { method: "POST", query: { name: file.name }, body: file });
  const { example } = await sent.finally(() => note.remove());
  go(changed({ example, name: file.name, right: null, wrong: null, top: null }, "/"));
}

export function acceptExamples(form) {
  const chooser = form.querySelector("[type=file]");
  const take = (event, files) => {
    document.body.classList.remove("dropping");
    if (!files?.length) return;
    event.preventDefault();
    searchBy(files[0]);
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
  });
}
