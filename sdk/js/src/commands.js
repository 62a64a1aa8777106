// Generated from the command definition by `cargo xtask sdk generate`. Do not edit.

export const TOOLS = ["list", "observe", "screenshot", "wait", "open", "click", "type", "key", "set", "select", "scroll", "drag", "perform", "menu", "clipboard", "run", "control", "find", "inspect", "pointer", "hold"];
export const CODES = {
  InvalidArgument: "INVALID_ARGUMENT",
  NotFound: "NOT_FOUND",
  Ambiguous: "AMBIGUOUS",
  StaleRef: "STALE_REF",
  StaleFrame: "STALE_FRAME",
  NotActionable: "NOT_ACTIONABLE",
  LaunchFailed: "LAUNCH_FAILED",
  BackgroundUnavailable: "BACKGROUND_UNAVAILABLE",
  UserIntervened: "USER_INTERVENED",
  AppNotResponding: "APP_NOT_RESPONDING",
  Timeout: "TIMEOUT",
  NotAllowed: "NOT_ALLOWED",
  PermissionDenied: "PERMISSION_DENIED",
  ControllerBusy: "CONTROLLER_BUSY",
  ControlStopped: "CONTROL_STOPPED",
  ScreenLocked: "SCREEN_LOCKED",
  NoDesktop: "NO_DESKTOP",
  Unsupported: "UNSUPPORTED",
  ScriptError: "SCRIPT_ERROR",
  Internal: "INTERNAL",
};
