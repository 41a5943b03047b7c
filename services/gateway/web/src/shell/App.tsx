import { Button, MantineProvider } from "@mantine/core";
import { Notifications } from "@mantine/notifications";
import { IconMapOff } from "@tabler/icons-react";
import { QueryClientProvider } from "@tanstack/react-query";
import { lazy, useEffect, useMemo, useState } from "react";
import { createHashRouter, Link, Navigate, useRouteError } from "react-router";
import { RouterProvider } from "react-router/dom";
import { key } from "@/api/client";
import { queries } from "@/api/queries";
import { language } from "@/language";
import { Empty, ErrorState } from "@/parts/states";
import { useCommonWords } from "@/parts/words";
import { ConnectionBanner } from "@/shell/ConnectionBanner";
import { Frame } from "@/shell/Frame";
import { SignIn } from "@/shell/SignIn";
import { makeTheme, variables } from "@/shell/theme";
import { VIEWS } from "@/shell/views";
import { useShellWords } from "@/shell/words";

const JobPage = lazy(() => import("@/shell/JobPage"));

function Nowhere() {
  const w = useShellWords();
  return (
    <Empty icon={IconMapOff} title={w.nowhere}>
      <Button component={Link} to="/" variant="default">
        {w.toStart}
      </Button>
    </Empty>
  );
}

// A view's code may be gone after an upgrade of the server, and reloading fetches the new one.
const Crash = () => <ErrorState error={useRouteError()} retry={() => location.reload()} />;
const Door = () => (key.use() ? <Frame /> : <SignIn />);

const makeRouter = () =>
  createHashRouter([
    {
      Component: Door,
      children: [
        {
          ErrorBoundary: Crash,
          children: [
            { index: true, element: <Navigate to="/start" replace /> },
            ...VIEWS.flatMap((view) => [
              { path: `${view.name}/results/:jobId`, Component: JobPage },
              {
                path: view.name,
                children: [
                  { index: true, Component: view.page },
                  { path: "*", Component: view.page },
                ],
              },
            ]),
            { path: "*", Component: Nowhere },
          ],
        },
      ],
    },
  ]);

export function App() {
  const { close } = useCommonWords();
  const spoken = language.use();
  const [router] = useState(makeRouter);
  const theme = useMemo(() => makeTheme(close), [close]);
  useEffect(() => void (document.documentElement.lang = spoken === "zh" ? "zh-CN" : "en"), [spoken]);
  return (
    <MantineProvider theme={theme} cssVariablesResolver={variables} forceColorScheme="light">
      <QueryClientProvider client={queries}>
        <ConnectionBanner />
        <Notifications />
        <RouterProvider router={router} />
      </QueryClientProvider>
    </MantineProvider>
  );
}
