package dev.footfall.local;

import dev.footfall.cli.Main;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;

/** The exit status and output of a command that was run in this process. */
public record CommandResult(int status, String out, String err) {

  /** Runs the command with exactly these arguments. */
  public static CommandResult of(String... arguments) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int status = Main.run(new PrintWriter(out), new PrintWriter(err), arguments);
    return new CommandResult(status, out.toString(), err.toString());
  }

  /** The lines of standard output. */
  public List<String> lines() {
    return out.lines().toList();
  }
}
