import { api } from "./api.js";
import { toast } from "./dom.js";

export async function upload(route, file, limitMegabytes) {
  if (file.size > limitMegabytes * 1e6) {
    throw new Error(`${file.name} is past the limit of ${limitMegabytes} MB. The command line has none.`);
  }
  const note = toast(`Reading ${file.name}…`, 0);
  return api(route, { method: "POST", query: { name: file.name }, body: file }).finally(() => note.remove());
}
