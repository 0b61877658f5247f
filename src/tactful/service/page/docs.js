import { element } from "./elements.js";

const { paths, components } = await (await fetch("openapi.json")).json();
const nameOf = (schema) => schema.$ref.split("/").at(-1);

function typeOf(schema) {
  if (schema.$ref) return nameOf(schema);
  if (schema.anyOf) return schema.anyOf.map(typeOf).join(" or ");
  if (schema.enum) return schema.enum.map((value) => JSON.stringify(value)).join(", ");
  if (schema.items) return `list of ${typeOf(schema.items)}`;
  return schema.additionalProperties ? `${typeOf(schema.additionalProperties)} by name` : schema.type;
}

function fields(title, content) {
  const schema = content["application/json"].schema;
  const { properties, required } = components.schemas[nameOf(schema)];
  const entries = Object.entries(properties).flatMap(([name, field]) => {
    const description = [field, ...(field.anyOf ?? [])].find((option) => option.description)?.description;
    const notes = [`${typeOf(field)}.`, required.includes(name) ? "" : "Optional.", description ?? ""];
    return [element("dt", {}, element("code", {}, name)), element("dd", {}, notes.join(" "))];
  });
  return [element("h3", {}, `${title}: ${nameOf(schema)}`), element("dl", {}, ...entries)];
}

const card = (...children) => document.querySelector("main").append(element("section", { className: "card" }, ...children));

for (const [path, methods] of Object.entries(paths)) {
  for (const [method, { summary, requestBody, responses }] of Object.entries(methods)) {
    card(
      element("h2", {}, `${method.toUpperCase()} ${path}`),
      element("p", {}, summary),
      ...(requestBody ? fields("Request", requestBody.content) : []),
      ...fields("Answer", responses[200].content),
    );
  }
}
const errors = Object.entries(paths["/v1/check"].post.responses).filter(([status]) => status !== "200");
const entries = errors.flatMap(([status, { description }]) => [element("dt", {}, status), element("dd", {}, description)]);
card(element("h2", {}, "Errors"), element("dl", {}, ...entries));
