import { createStore } from "@/store";

export type Language = "en" | "zh";
/** English, then Chinese. A missing one fails the type check. */
export type Pair = readonly [en: string, zh: string];
type Words = { readonly [key: string]: Pair | ((...values: never[]) => Pair) | Words };
export type Spoken<W> = {
  [K in keyof W]: W[K] extends Pair
    ? string
    : W[K] extends (...values: infer V) => Pair
      ? (...values: V) => string
      : Spoken<W[K]>;
};

const STORED = "rocksense.language";
export const language = createStore<Language>(
  (localStorage.getItem(STORED) ?? navigator.language).startsWith("zh") ? "zh" : "en",
);
language.subscribe(() => localStorage.setItem(STORED, language.get()));

export const say = (pair: Pair, spoken: Language = language.get()) => pair[spoken === "zh" ? 1 : 0];

function speak(entry: Words[string], spoken: Language): unknown {
  if (Array.isArray(entry)) return say(entry as unknown as Pair, spoken);
  if (typeof entry === "function") return (...values: never[]) => say(entry(...values), spoken);
  return Object.fromEntries(Object.entries(entry as Words).map(([key, inner]) => [key, speak(inner, spoken)]));
}

/** Gives a hook, which gives these words in the page's language. The object is stable until the language changes. */
export function defineWords<W extends Words>(words: W): () => Spoken<W> {
  const spoken = { en: speak(words, "en"), zh: speak(words, "zh") } as Record<Language, Spoken<W>>;
  return () => spoken[language.use()];
}

/** The word for a key that the server does not limit to a known set, or else the key itself. */
export const wordFor = (words: Record<string, string>, key: string) => (Object.hasOwn(words, key) && words[key]) || key;

/** Words by their keys, as a list to choose from takes them. */
export const choicesOf = (words: Record<string, string>) =>
  Object.entries(words).map(([value, label]) => ({ value, label }));
