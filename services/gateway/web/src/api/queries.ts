import { QueryClient, useInfiniteQuery, useMutation } from "@tanstack/react-query";
import { useEffect, useMemo } from "react";
import { $api, ApiError, body, connected, key, type Schemas } from "@/api/client";
import { notifyError } from "@/parts/states";

export const queries = new QueryClient({
  defaultOptions: {
    // A closed network may call itself offline while the server answers.
    queries: {
      networkMode: "always",
      retry: (tries, error) => error instanceof ApiError && error.passing && tries < 2,
    },
    mutations: { networkMode: "always" },
  },
});
key.subscribe(() => queries.clear());
connected.subscribe(() => void (connected.get() && queries.invalidateQueries()));

export const useMe = () => $api.useQuery("get", "/v1/me", {}, { staleTime: 60_000 });

export type Role = Schemas["Key"]["role"];
export const ROLES: Role[] = ["viewer", "operator", "admin"];

export function useMay(role: Role) {
  return ROLES.indexOf(useMe().data?.role ?? "viewer") >= ROLES.indexOf(role);
}

/**
 * A change that a button makes. Afterwards every query that can go stale is fetched again.
 * A failure shows as a notification, unless `inline` says that the caller shows `error` itself.
 */
export function useAction<Input = void, Output = unknown>(
  act: (input: Input) => Promise<Output>,
  { onSuccess, inline = false }: { onSuccess?: (output: Output) => void; inline?: boolean } = {},
) {
  return useMutation({
    mutationFn: act,
    onSuccess(output) {
      void queries.invalidateQueries();
      onSuccess?.(output);
    },
    onError(error) {
      // A change of several steps may have made some of them.
      void queries.invalidateQueries({ queryKey: ["list"] });
      if (!inline) notifyError(error);
    },
  });
}

type Page<Item> = { items: Item[]; next: number | null };

/** A paged list, newest first. Give its `data` and `more` to a DataTable, which asks for more as it scrolls. */
export function useList<Item>(
  queryKey: unknown[],
  fetchPage: (query: { limit: number; after: number }) => Promise<{ data?: Page<Item> }>,
  options: { refetchInterval?: number; refetchIntervalInBackground?: boolean; enabled?: boolean } = {},
) {
  const query = useInfiniteQuery({
    queryKey: ["list", ...queryKey],
    queryFn: ({ pageParam }) => body(fetchPage({ limit: 1000, after: pageParam })),
    initialPageParam: 0,
    getNextPageParam: (page) => page.next,
    select: flatten<Item>,
    ...options,
  });
  const { data, error, refetch, hasNextPage, fetchNextPage } = query;
  const more = useMemo(
    () => (hasNextPage ? () => void fetchNextPage({ cancelRefetch: false }) : undefined),
    [hasNextPage, fetchNextPage],
  );
  return { data, error, refetch, more };
}

/** Fetches every page of a list, for a view that must not miss any. */
export function useWhole<List extends { data: unknown; more?: () => void }>(list: List) {
  useEffect(() => list.more?.(), [list.more, list.data]);
  return list;
}

function flatten<Item>({ pages }: { pages: Page<Item>[] }) {
  return pages.flatMap((page) => page.items);
}
