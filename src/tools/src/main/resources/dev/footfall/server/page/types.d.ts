// Types for checking the page's modules: the fields that they read from the server, and the elements that they use.
type ExactNumber = { rawJSON: string };
type Json = null | boolean | number | ExactNumber | string | Json[] | { [name: string]: Json };
type Child = Node | string;

interface JSON {
  rawJSON?: (text: string) => ExactNumber;
}

type Definition = { sql: string | null; clauses?: string[] };
type Feature = Definition & { qualifier: string; type: string; pipeline: string; windows?: string[] };
type View = { name: string; key: string[]; user_key: string | null; features: Feature[] };
type Access = { views: "*" | string[]; events: boolean };
type Row = Record<string, Json> & {
  "meta:as_of": string | null;
  "meta:status": Record<string, string>;
  "meta:complete_from"?: Record<string, string>;
};
type UserEvent = Record<string, Json> & {
  event_time: string;
  event_type: string;
  "meta:version_time"?: string;
  "meta:joined"?: Record<string, Json>;
};

type DailyUsers = { users: number[]; estimated: boolean[] };
type TypeUsers = DailyUsers & { type: string };
type Series = DailyUsers & { label: string; colour: string };

interface Activity {
  now: string;
  counted_at: string;
  zone: string;
  dates: string[];
  types: TypeUsers[];
  other?: DailyUsers & { types: TypeUsers[] };
  uncounted_types: boolean;
  highest_estimate: number;
}

interface Pipeline {
  name: string;
  topic: string;
  state: string;
  status: "current" | "stale" | "unknown";
  cause: string | null;
  current_at: string | null;
  lag_records?: number | null;
  freshness_p50_ms?: number | null;
  freshness_p99_ms?: number | null;
  freshness_from?: string;
  freshness_to?: string;
  accepted?: number;
  duplicate?: number;
  rejected?: number;
  rejected_by_reason?: Record<string, number>;
  recently_rejected?: number;
  recently_rejected_since?: string;
}

type Slices = { step: string; count: number; oldest: { from: string; to: string; leaves_at: string }[] };

interface Aggregate {
  function: string;
  window: string;
  from: string | null;
  to: string | null;
  over_rows?: boolean;
  slices?: Slices;
  count?: number;
  events?: UserEvent[];
}

interface Explanation extends Definition {
  stored: Json;
  recomputed?: Json;
  as_of: string;
  has_row: boolean;
  complete_from: string | null;
  aggregates: Aggregate[];
  inner?: InnerRows;
}

interface InnerRows {
  kind: "groups" | "rows";
  count: number;
  columns: string[];
  rows: Json[][];
}

type Cells = Record<string, Json>;
type RequestColumn = { name: string; type: string };
type RequestInput = { name: string; keyed: boolean; key: (RequestColumn & { from: string[] })[] };
type Candidates = { rows: Cells[]; more: boolean };
type Question = { context: Cells; source: RequestInput | Candidates };
type Exchange = Candidates & { view: RequestView; answer: Answer };

interface RequestView {
  name: string;
  request: RequestColumn[];
  outputs: (RequestColumn & { sql: string })[];
  inputs: RequestInput[];
}

interface Answer {
  rows: Cells[];
  meta: { now: string; inputs: { input: string; column: string; status: string; rows?: number[] }[] };
}

interface Outline {
  null_share: number;
  quantiles: Record<string, number | undefined>;
}

interface Bin {
  label: string;
  share: number;
  baseline_share: number | null;
}

interface FeatureStats {
  feature: string;
  scale: string;
  unreadable: number;
  now: Outline | null;
  baseline: Outline | null;
  frequent: { value: string; share: number }[];
  bins: Bin[];
  drift: { status: string; psi: number | null; reason: string | null };
}

interface ViewStats {
  view: string;
  sampled_at: string;
  rows: number;
  baseline: { file: string | null; sampled_at: string; rows: number } | null;
  notes: string[];
  features: FeatureStats[];
}

interface Answers {
  requests: { views: RequestView[] };
  pipelines: { now: string; pipelines: Pipeline[] };
  features: { views: View[]; access: Access };
  activity: Activity;
  stats: { now: string; interval_ms: number; views: ViewStats[] };
  "rows/": { profiles: Row[]; next: string | null };
  "events/": { events: UserEvent[]; next: string | null };
  "explain/": Explanation;
}

/** What the page shows. `key` and `after` select the rows, and the rest an explanation. */
interface Address {
  view: string;
  key: string[];
  after?: string;
  explain?: string;
  of?: string[];
  limit?: string;
}

interface Controls {
  token: HTMLInputElement;
  undeclared: HTMLInputElement;
  view: HTMLSelectElement;
  explain: HTMLDialogElement;
  "request-view": HTMLSelectElement;
  "row-source": HTMLSelectElement;
  "typed-rows": HTMLTextAreaElement;
}

type ElementOf<Id> = Id extends keyof Controls ? Controls[Id] : HTMLElement;
