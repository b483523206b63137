package dev.footfall.cli;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.footfall.FootfallException;
import dev.footfall.pipeline.runtime.RunReport;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/**
 * The {@code --report} option, and the summary of record counts that a bounded run prints when it
 * ends.
 */
class ReportFile {

  @Option(
      names = "--report",
      paramLabel = "FILE",
      description =
          "Write the numbers of accepted, duplicate and rejected records to this file, as JSON.")
  @Nullable Path file;

  /** Throws if the report file cannot be written, so that this is found before the run starts. */
  void check() {
    Path folder = file == null ? null : file.toAbsolutePath().getParent();
    if (file != null && (Files.isDirectory(file) || folder == null || !Files.isWritable(folder))) {
      throw new FootfallException("--report: cannot write the file " + file + ".");
    }
  }

  /** Prints the summary and writes the report. Throws if nothing was accepted. */
  void conclude(RunReport report, PrintWriter err) throws IOException {
    conclude(report, false, err);
  }

  /** Like the other {@code conclude}, but may allow an input that has no records at all. */
  void conclude(RunReport report, boolean allowEmpty, PrintWriter err) throws IOException {
    err.println(counts(report) + ".");
    if (report.tables().size() > 1) {
      report
          .tables()
          .forEach(
              (table, its) ->
                  err.printf(
                      "  %s: %,d accepted, %,d duplicate, %,d rejected%n",
                      Listing.text(table), its.accepted(), its.duplicate(), its.rejected()));
    }
    for (RunReport.Rejected rejected : report.rejections()) {
      err.printf(
          "  %,d rejected as %s, such as %s%n",
          rejected.count(), rejected.reason().code(), rejected.example());
    }
    if (report.leftOut() > 0) {
      err.println("  " + leftOut(report));
    }
    concludeWithoutRecords(report, err);
    if (!report.succeeded(allowEmpty)) {
      throw new FootfallException(
          report.read() == 0 ? "The input holds no records." : "No record was accepted.");
    }
  }

  /** Does the part of {@link #conclude} that applies to a run that needs no records. */
  void concludeWithoutRecords(RunReport report, PrintWriter err) throws IOException {
    if (report.nulled() > 0) {
      err.printf(
          "  %,d values are NULL because an expression threw, or a value was not finite or past its limit%n",
          report.nulled());
    }
    if (file != null) {
      Files.writeString(file, json(report).toPrettyString() + "\n");
    }
  }

  static String counts(RunReport report) {
    return "Read %,d records: %,d accepted, %,d duplicate, %,d rejected"
        .formatted(report.read(), report.accepted(), report.duplicate(), report.rejected());
  }

  static String leftOut(RunReport report) {
    String example = report.leftOutExample();
    return "%,d left out of some features%s"
        .formatted(report.leftOut(), example.isEmpty() ? "" : ", such as " + example);
  }

  static ObjectNode json(RunReport report) {
    ObjectNode json = new ObjectMapper().createObjectNode();
    json.put("read", report.read())
        .put("accepted", report.accepted())
        .put("duplicate", report.duplicate())
        .put("rejected", report.rejected())
        .put("nulled_values", report.nulled())
        .put("left_out", report.leftOut());
    if (!report.leftOutExample().isEmpty()) {
      json.put("left_out_example", report.leftOutExample());
    }
    ObjectNode reasons = json.putObject("rejected_by_reason");
    report.rejections().forEach(each -> reasons.put(each.reason().code(), each.count()));
    ObjectNode tables = json.putObject("tables");
    report
        .tables()
        .forEach(
            (table, its) ->
                tables
                    .putObject(table)
                    .put("read", its.read())
                    .put("accepted", its.accepted())
                    .put("duplicate", its.duplicate())
                    .put("rejected", its.rejected()));
    return json;
  }
}
