export type Cell = string | number | boolean | null | undefined;
/** The first row holds the headers. */
export type Sheet = Cell[][];
export type SheetFormat = "xlsx" | "csv";

export function saveBlob(content: Blob, name: string) {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(content), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** Saves the reply to a request made with `parseAs: "blob"`, under the server's name for it if it gives one. */
export async function saveReply(reply: Promise<{ data?: Blob; response: Response }>, name: string) {
  const { data, response } = await reply;
  const offered = response.headers.get("content-disposition")?.split("filename*=UTF-8''")[1];
  saveBlob(data!, offered ? decodeURIComponent(offered) : name);
}

/** Text stays text: a workbook holds it as a string, and in CSV whatever could start a formula gets an apostrophe. */
export async function saveSheet(sheet: Sheet, name: string, format: SheetFormat) {
  if (format === "csv") {
    const { unparse } = (await import("papaparse")).default;
    // Excel reads UTF-8 only after this mark.
    const text = `\ufeff${unparse(sheet, { escapeFormulae: /^\s*[=+\-@]|^[\t\r]/ })}`;
    return saveBlob(new Blob([text], { type: "text/csv" }), `${name}.csv`);
  }
  const { default: write } = await import("write-excel-file/universal");
  const columns = sheet[0]?.map((header) => ({ width: Math.max(12, String(header).length + 4) }));
  saveBlob(await write(sheet, { columns, stickyRowsCount: 1 }).toBlob(), `${name}.xlsx`);
}
