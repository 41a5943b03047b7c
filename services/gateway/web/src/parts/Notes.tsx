import { Code, List } from "@mantine/core";
import { Panel } from "@/parts/layout";
import { useCommonWords } from "@/parts/words";

/** The server's notes, if there are any. They are English, and name an option in backticks. */
export function Notes({ notes = [] }: { notes?: string[] }) {
  const w = useCommonWords();
  if (!notes.length) return null;
  return (
    <Panel title={w.job.notes}>
      <List size="sm" lang="en">
        {notes.map((note, at) => (
          <List.Item key={at} className="wraps">
            {note.split(/`([^`]+)`/).map((piece, place) => (place % 2 ? <Code key={place}>{piece}</Code> : piece))}
          </List.Item>
        ))}
      </List>
    </Panel>
  );
}
