import { uploadFile } from "@/api/upload";

export const uploadText = (text: string, name: string) => uploadFile(new File([`\ufeff${text}`], name));

/** Stores rows that were entered in the page as a table, the form in which jobs take them. */
export async function uploadRows(rows: Record<string, string>[], name: string) {
  const { unparse } = (await import("papaparse")).default;
  return uploadText(unparse(rows), name);
}
