// Addresses. They are fragments, so that they work the same in a report that is opened as a file.

/** @returns {Route} */
export function currentRoute() {
  const [path, ...query] = location.hash.replace(/^#\/?/, "").split("?");
  const [section, ...ids] = path.split("/");
  return { section, ids: ids.filter(Boolean), query: new URLSearchParams(query.join("?")) };
}

/**
 * @param {string} path
 * @param {Record<string, string> | string[][]} [query]
 */
export function address(path, query = {}) {
  const search = new URLSearchParams(query).toString();
  return `#/${path}${search && `?${search}`}`;
}

/**
 * The view of a kind, feature, value, model or class; or of two features or two models together.
 * @param {...string} ids
 */
export function addressOf(...ids) {
  return address([ids[0].startsWith("m") ? "models" : "features", ...ids].join("/"));
}

/** @param {string} term */
export const entityAddress = (term) => address("entity", { term });

/** @param {pb.Fact} pattern */
export function patternAddress({ predicate, args }) {
  return address("complete", [["predicate", predicate], ...args.map((arg) => ["arg", arg])]);
}
