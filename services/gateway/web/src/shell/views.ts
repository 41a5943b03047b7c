import type { Icon } from "@tabler/icons-react";
import type { ComponentType } from "react";
import type { Job } from "@/api/jobs";
import type { Role } from "@/api/queries";
import { say, type Pair } from "@/language";

/** What the component that shows a job's result is given. */
export type ResultProps<Result> = { job: Job; result: Result };

/** The default export of `views/<name>/view.ts`. The view's address is `/<name>`. */
export type View = {
  title: Pair;
  icon: Icon;
  /** Its place in the navigation. */
  order: number;
  /** The least role to which it is shown. */
  role?: Role;
  /** Holds the view's own routes. */
  page: ComponentType;
  /** The kinds of job whose results it shows, each at `/<name>/results/<job id>`. */
  jobs?: Record<string, { title: Pair; result?: ComponentType<ResultProps<any>> }>;
};

const found = import.meta.glob<View>("../views/*/view.ts", { eager: true, import: "default" });
export const VIEWS = Object.entries(found)
  .map(([path, view]) => ({ ...view, name: path.split("/").at(-2)! }))
  .sort((a, b) => a.order - b.order);

const ownerOf = (kind: string) => VIEWS.find((view) => view.jobs?.[kind]);
export const jobEntry = (kind: string) => ownerOf(kind)?.jobs?.[kind];
export const jobTitle = (kind: string) => say(jobEntry(kind)?.title ?? [kind, kind]);
export const jobAddress = (job: Pick<Job, "id" | "kind">) => `/${ownerOf(job.kind)?.name ?? "jobs"}/results/${job.id}`;
