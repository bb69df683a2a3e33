// Types that the page's modules share. The messages, `pb`, are generated from the proto files.

/** What an element can hold. Strings and numbers become text nodes, and other falsy values nothing. */
type Child = Node | string | number | false | null | undefined | Child[];

/** The part of an address after `#/`, as in `features/f12/f13` or `entity?term=Q42`. */
interface Route {
  section: string;
  ids: string[];
  query: URLSearchParams;
}

type Rpc = keyof pb.Rpcs;
type Asked<R extends Rpc> = Partial<pb.Rpcs[R]["request"]>;
type Answered<R extends Rpc> = pb.Rpcs[R]["response"];
