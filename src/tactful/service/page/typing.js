import { call } from "./client.js";
import { byId, element, marked } from "./elements.js";

const LANGUAGES = { ar: "Arabic", da: "Danish", en: "English", el: "Greek", tr: "Turkish" };
const UNJUDGED = { unsupported_language: "Unsupported language", too_long: "Too long", empty: "" };
let latest = new AbortController();

function meter(name, value) {
  const bar = element("meter", { value });
  return element("label", { className: "meter" }, element("span", {}, name), bar, value.toFixed(2));
}

function show(text, verdict) {
  const kind = { true: "offensive", false: "clean", null: "unjudged" }[verdict.offensive];
  const name = verdict.label ?? { offensive: "Offensive", clean: "Clean" }[kind] ?? UNJUDGED[verdict.status];
  const badge = element("strong", { className: `badge ${kind}` }, name);
  byId("verdict").replaceChildren(...(name ? [badge, " ", LANGUAGES[verdict.language] ?? ""] : []));
  byId("marked").replaceChildren(verdict.spans.length ? marked(text, verdict.spans) : "");
  const scores = verdict.score === null ? {} : { score: verdict.score, ...verdict.categories };
  byId("meters").replaceChildren(...Object.entries(scores).map((entry) => meter(...entry)));
}

byId("post").addEventListener("input", async ({ target: { value: text } }) => {
  latest.abort();
  const { signal } = (latest = new AbortController());
  await new Promise((resolve) => setTimeout(resolve, 60));
  try {
    show(text, await call("v1/check", JSON.stringify({ text }), signal));
  } catch (error) {
    if (signal.aborted) return;
    show("", { offensive: null, status: "empty", score: null, spans: [] });
    byId("verdict").textContent = error.message;
  }
});
