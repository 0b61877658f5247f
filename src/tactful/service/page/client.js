import { byId } from "./elements.js";

let key = "";
let awaitedKey = null;

function askForKey() {
  const form = byId("key-form");
  form.hidden = false;
  byId("key").select();
  awaitedKey ??= new Promise((resolve) => {
    form.onsubmit = (event) => {
      event.preventDefault();
      key = byId("key").value.trim().replace(/[^ -~]/g, "?");
      form.hidden = true;
      awaitedKey = null;
      resolve();
    };
  });
  return awaitedKey;
}

// Paths are relative, so that the page works under a proxy's prefix.
export async function call(path, body, signal) {
  for (;;) {
    const headers = key ? { Authorization: `Bearer ${key}` } : {};
    const response = await fetch(path, { method: body ? "POST" : "GET", headers, body, signal });
    if (response.status === 401) await askForKey();
    else if (response.status === 429) await new Promise((resolve) => setTimeout(resolve, 1000));
    else if (response.ok) return response.json();
    else throw new Error((await response.json()).error.message);
  }
}

export const model = call("v1/model");
model.then(({ model }) => (byId("model").textContent = model));
