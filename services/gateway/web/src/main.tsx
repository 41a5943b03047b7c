import "@mantine/core/styles.css";
import "@mantine/notifications/styles.css";
import "@/shell/page.css";
import { createRoot } from "react-dom/client";
import { App } from "@/shell/App";
import { signInFromAddress } from "@/shell/SignIn";

signInFromAddress();
// A link opened in a tab that already shows the page loads nothing. This runs before the router's own listener.
addEventListener("popstate", signInFromAddress);
createRoot(document.getElementById("root")!).render(<App />);
