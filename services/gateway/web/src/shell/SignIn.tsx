import { Button, Center, Group, Paper, Stack, Text, TextInput, Title } from "@mantine/core";
import { useState } from "react";
import { key, keyRefused } from "@/api/client";
import { LanguageSwitch } from "@/shell/LanguageSwitch";
import logo from "@/shell/logo.svg";
import { useShellWords } from "@/shell/words";

function signIn(text: string) {
  const sendable = /^[!-~]+$/.test(text.trim());
  keyRefused.set(!sendable);
  if (sendable) key.set(text.trim());
}

/** Signs in with a link such as `/#/?key=KEY`, and takes the key out of the address. */
export function signInFromAddress() {
  const [path, query] = location.hash.split("?");
  const search = new URLSearchParams(query);
  const offered = search.get("key");
  if (offered === null) return;
  search.delete("key");
  history.replaceState(history.state, "", `${path}${search.size ? `?${search}` : ""}`);
  signIn(offered);
}

export function SignIn() {
  const w = useShellWords();
  const [text, setText] = useState("");
  return (
    <Center component="main" mih="100dvh" p="md">
      <Paper withBorder p="xl" w={440}>
        <form
          onSubmit={(event) => {
            event.preventDefault();
            signIn(text);
          }}
        >
          <Stack>
            <Group gap="sm">
              <img src={logo} alt="" width={32} />
              <Title order={1} mr="auto">
                rocksense
              </Title>
              <LanguageSwitch />
            </Group>
            <Text size="sm" c="dimmed">
              {w.tagline}
            </Text>
            <TextInput
              type="password"
              label={w.key}
              description={w.keyHint}
              error={keyRefused.use() && w.refused}
              autoFocus
              autoComplete="current-password"
              value={text}
              onChange={(event) => setText(event.target.value)}
            />
            <Button type="submit">{w.signIn}</Button>
          </Stack>
        </form>
      </Paper>
    </Center>
  );
}
