import { api } from "./api.js";

// What /api/library last said.
export const library = {};
export const readLibrary = async () => Object.assign(library, await api("library"));
