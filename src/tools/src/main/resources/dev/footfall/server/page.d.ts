// Types for checking page.js: the fields that it reads from the server's responses, and the elements that it uses.
type Json = null | boolean | number | string | Json[] | { [name: string]: Json };
type Feature = { qualifier: string; type: string; pipeline: string; sql?: string | null };
type View = { name: string; key: string[]; features: Feature[] };
type Row = Record<string, Json> & {
  "meta:as_of": string | null;
  "meta:status": Record<string, string>;
  "meta:complete_from"?: Record<string, string>;
};
type UserEvent = Record<string, Json> & { event_time: string };
type Activity = { dates: string[]; types: { type: string; exact: boolean; users: number[] }[]; more_types: boolean };
type FeatureLine = { node: HTMLElement; status: HTMLElement; value: HTMLElement; why: HTMLElement };

interface Pipeline {
  name: string;
  state: string;
  topic: string;
  lag_records?: number;
  freshness_p50_ms?: number;
  freshness_p99_ms?: number;
  accepted?: number;
  duplicate?: number;
  rejected?: number;
  rejected_by_reason?: Record<string, number>;
}

interface Explanation {
  sql: string;
  stored: Json;
  recomputed: Json;
  as_of: string;
  aggregates: { function: string; count: number; from: string | null; to: string; events: UserEvent[] }[];
}

interface Answers {
  pipelines: { pipelines: Pipeline[] };
  features: { views: View[] };
  activity: Activity;
  "profiles/": Row;
  "events/": { events: UserEvent[] };
  "explain/": Explanation;
}

interface Controls {
  user: HTMLInputElement;
  token: HTMLInputElement;
  undeclared: HTMLInputElement;
  view: HTMLSelectElement;
  explain: HTMLDialogElement;
}

type ElementOf<Id> = Id extends keyof Controls ? Controls[Id] : HTMLElement;
