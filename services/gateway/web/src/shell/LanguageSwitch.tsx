import { SegmentedControl } from "@mantine/core";
import { language, type Language } from "@/language";
import { useShellWords } from "@/shell/words";

export function LanguageSwitch() {
  return (
    <SegmentedControl
      size="xs"
      aria-label={useShellWords().language}
      value={language.use()}
      onChange={(value) => language.set(value as Language)}
      data={[
        { value: "en", label: "English" },
        { value: "zh", label: "中文" },
      ]}
    />
  );
}
