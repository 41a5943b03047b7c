import { Anchor, Button, Group, Text } from "@mantine/core";
import { IconLogout } from "@tabler/icons-react";
import { Suspense } from "react";
import { NavLink, Outlet } from "react-router";
import { key } from "@/api/client";
import { ROLES, useMe } from "@/api/queries";
import { say } from "@/language";
import { Loaded, Loading } from "@/parts/states";
import { LanguageSwitch } from "@/shell/LanguageSwitch";
import logo from "@/shell/logo.svg";
import { VIEWS } from "@/shell/views";
import { useShellWords } from "@/shell/words";

export function Frame() {
  const w = useShellWords();
  const me = useMe();
  const rank = ROLES.indexOf(me.data?.role ?? "viewer");
  return (
    <div className="frame">
      <Group component="header" gap="sm" px="md" wrap="nowrap">
        <img src={logo} alt="" width={26} />
        <Text fw={700} size="lg" mr="auto">
          rocksense
        </Text>
        <Anchor href="/docs" target="_blank" size="xs" visibleFrom="sm">
          {w.api}
        </Anchor>
        <LanguageSwitch />
        {me.data && (
          <Text size="xs" c="dimmed" truncate maw={240} visibleFrom="xs">
            {me.data.name} · {w.roles[me.data.role]}
          </Text>
        )}
        <Button
          variant="default"
          size="compact-sm"
          flex="none"
          leftSection={<IconLogout size={14} />}
          onClick={() => key.set(null)}
        >
          {w.signOut}
        </Button>
      </Group>
      <nav aria-label={w.navigation}>
        {VIEWS.filter((view) => rank >= ROLES.indexOf(view.role ?? "viewer")).map((view) => (
          <NavLink key={view.name} to={`/${view.name}`}>
            <view.icon size={18} stroke={1.7} />
            {say(view.title)}
          </NavLink>
        ))}
      </nav>
      <main>
        <Loaded query={me}>
          {() => (
            <Suspense fallback={<Loading />}>
              <Outlet />
            </Suspense>
          )}
        </Loaded>
      </main>
    </div>
  );
}
