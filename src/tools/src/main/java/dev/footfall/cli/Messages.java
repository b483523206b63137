package dev.footfall.cli;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.footfall.FootfallException;
import dev.footfall.UnavailableException;
import dev.footfall.pipeline.runtime.RunReport;
import dev.footfall.sql.DefinitionsException;
import java.io.PrintWriter;
import org.apache.commons.lang3.exception.ExceptionUtils;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/**
 * What a command has to say while it runs. People read it on standard error. With {@code --json},
 * programs get it on standard output, as docs/reference/json-messages.md describes.
 */
record Messages(PrintWriter out, PrintWriter err, boolean json) {

  /** The option that turns the JSON messages on. */
  static final class JsonOption {
    @Option(
        names = "--json",
        description =
            "For programs: print progress, warnings, errors and the outcome as JSON Lines.")
    boolean given;
  }

  static Messages of(CommandLine command) {
    return new Messages(
        command.getOut(),
        command.getErr(),
        command.getMixins().values().stream()
            .anyMatch(mixin -> mixin instanceof JsonOption option && option.given));
  }

  static ObjectNode object() {
    return JsonNodeFactory.instance.objectNode();
  }

  /** Shows a warning. In JSON the message's type takes the place of the word in the text. */
  void warn(String text) {
    err.println(text);
    send("warning", object().put("message", text.replaceFirst("Warning: ", "")));
  }

  void progress(RunReport soFar) {
    if (json) {
      send("progress", ReportFile.json(soFar));
    } else {
      err.println(ReportFile.counts(soFar));
    }
  }

  /** Sends the final counts, which {@link ReportFile} shows to people. */
  void report(RunReport report) {
    ObjectNode fields = ReportFile.json(report);
    ObjectNode examples = fields.putObject("rejected_examples");
    report.rejections().forEach(each -> examples.put(each.reason().code(), each.example()));
    send("report", fields);
  }

  /** Sends the failure that ends the command, which {@link Main} shows to people. */
  void failure(Throwable failure) {
    FootfallException ours = ExceptionUtils.throwableOfType(failure, FootfallException.class);
    ObjectNode fields = object();
    if (ours == null) {
      fields.put("kind", "internal").put("message", ExceptionUtils.getRootCauseMessage(failure));
    } else if (ours instanceof DefinitionsException mistake) {
      fields
          .put("kind", "definitions")
          .put("message", mistake.reason())
          .put("file", mistake.file())
          .put("line", mistake.line() > 0 ? Integer.valueOf(mistake.line()) : null)
          .put("column", mistake.column() > 0 ? Integer.valueOf(mistake.column()) : null);
    } else {
      fields
          .put("kind", ours instanceof UnavailableException ? "unavailable" : "failed")
          .put("message", ours.getMessage());
    }
    send("error", fields);
  }

  void send(String type, ObjectNode fields) {
    if (json) {
      out.println(object().put("type", type).<ObjectNode>setAll(fields));
    }
  }
}
