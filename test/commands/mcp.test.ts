import { expect, test } from "vitest";
import { connect } from "../mcp/support.ts";
import { makeTree, readTree } from "../support/tree.ts";

test("exec and try are open-world tools, whose commands never touch the protocol's streams", async () => {
  const root = makeTree({ "txedit.json": "{}", a: "old" });
  const { client, call } = await connect(root);
  const tools = (await client.listTools()).tools.filter(({ name }) => ["exec", "try"].includes(name));
  expect(tools.map(({ annotations }) => annotations.openWorldHint)).toEqual([true, true]);
  expect(JSON.stringify(tools).length).toBeLessThan(900);
  const { id, output } = await call("exec", { command: "cat; printf new > a; echo said" });
  expect(output).toBe("said\n");
  expect(await call("try", { id, command: "cat a; exit 3" })).toMatchObject({
    passed: false,
    exitCode: 3,
    output: "new",
  });
  expect((await call("exec", { command: "false" })).error.code).toBe("COMMAND");
  expect(readTree(root).a).toBe("old");
});
