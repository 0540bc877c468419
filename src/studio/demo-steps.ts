/** The messages of the demo's steps that the tour stops at. It finds them by these, whatever else has happened since. */
export const DEMO_STEPS = {
  start: "Start of the day",
  oldLanding: "Add a money formatter",
  brokenPlan: "Remove items from the cart",
  soundPlan: "Add discount codes",
};
