// Writes messages.d.ts: the service's messages in their JSON form, so that the type checker holds the
// page to the proto files.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import protobuf from "protobufjs";

const root = new protobuf.Root();
root.resolvePath = (_, path) => join(import.meta.dirname, "../../proto", path);
const { nestedArray: definitions } = root
  .loadSync("facetry/v1/facetry.proto")
  .resolveAll()
  .lookup("facetry.v1");

function field({ name, type, resolvedType, repeated, partOf }) {
  const scalar = /^(string|bytes)$|64$/.test(type)
    ? "string"
    : type === "bool"
      ? "boolean"
      : "number";
  const optional = partOf || (resolvedType instanceof protobuf.Type && !repeated);
  return `${name}${optional ? "?" : ""}: ${resolvedType?.name ?? scalar}${repeated ? "[]" : ""};`;
}

function declaration({ name, fieldsArray, values, methodsArray }) {
  if (fieldsArray) return `interface ${name} { ${fieldsArray.map(field).join(" ")} }`;
  if (values) return `type ${name} = "${Object.keys(values).join('" | "')}";`;
  const rpcs = methodsArray.map(
    (rpc) => `${rpc.name}: { request: ${rpc.requestType}; response: ${rpc.responseType} };`,
  );
  return `interface Rpcs {\n${rpcs.join("\n")}\n}`;
}

writeFileSync(
  join(import.meta.dirname, "messages.d.ts"),
  `declare namespace pb {\n${definitions.map(declaration).join("\n")}\n}\n`,
);
