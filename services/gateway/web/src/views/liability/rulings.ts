import { useEffect, useMemo } from "react";
import { api } from "@/api/client";
import { useList } from "@/api/queries";
import { INDICES, type Measured, type Row } from "./indices";

/** All of them, newest first. */
export function useRulings() {
  const list = useList(["rulings"], (query) => api.GET("/v1/liability/rulings", { params: { query } }));
  const { more, data } = list;
  useEffect(() => more?.(), [more, data]);
  return list;
}

const subject = (key: string, row: Measured) =>
  JSON.stringify([key, ...INDICES.map((index) => row[index]), row.bounds]);

/** A result never changes, so rulings made after it are matched here: by key and indices, as the server does. */
export function useRulingOn<R extends Row>(keyOf: (row: R) => string | null) {
  const { data } = useRulings();
  return useMemo(() => {
    const keys = new Set(data?.map(({ ruling }) => ruling.key));
    const latest = new Map(data?.toReversed().map(({ ruling }) => [subject(ruling.key, ruling), ruling]));
    return (row: R): Row["ruling"] => {
      const key = keys.size ? keyOf(row) : null;
      return (key !== null && keys.has(key) && latest.get(subject(key, row))) || row.ruling;
    };
  }, [data, keyOf]);
}
