package dev.footfall.cli;

import dev.footfall.FootfallException;
import dev.footfall.client.InputStatus;
import dev.footfall.client.Status;
import dev.footfall.file.Location;
import dev.footfall.format.RequestJson;
import dev.footfall.local.Service;
import dev.footfall.schema.Column;
import dev.footfall.serving.Answer;
import dev.footfall.serving.AnswerJson;
import dev.footfall.serving.InputStatuses;
import dev.footfall.serving.RequestArguments;
import dev.footfall.serving.RequestService;
import dev.footfall.serving.ServedView;
import dev.footfall.store.hbase.Deadline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "request",
    description = {
      "Compute a request view from the stored rows.",
      "It gives what the server would answer, but needs no server."
    },
    footer = {
      "%nExamples:",
      "  footfall request line_risk user_id=7 product_id=31 line_total=19.90",
      "  footfall request ranking user_id=7 --rows candidates.csv",
      "  footfall request ranking --body request.json --json"
    })
final class RequestCommand extends Subcommand implements Callable<Integer> {
  private static final Duration TIMEOUT = Duration.ofMinutes(1);
  private static final int LISTED_ROWS = 10;

  /** The columns of one input that have one status in the same rows share a warning. */
  private record Warning(String input, Status status, List<Integer> rows) {}

  @Parameters(index = "0", paramLabel = "VIEW", description = "The request view.")
  String view = "";

  @Parameters(
      index = "1..*",
      paramLabel = "COLUMN=VALUE",
      description = "A column that all rows have in common. Write an array as JSON, as in [1,2].")
  List<String> context = List.of();

  @Option(
      names = "--rows",
      paramLabel = "FILE",
      description =
          "A CSV, JSON Lines, Parquet or Avro file of up to 1,000 rows. Default: one row.")
  @Nullable Location rows;

  @Option(
      names = "--body",
      paramLabel = "FILE",
      description = "Read the whole request as JSON, as the server takes it. - is standard input.")
  @Nullable Path body;

  @Option(names = "--json", description = "Print the answer as JSON, as the server sends it.")
  boolean json;

  @Mixin CsvOption csv;
  @Mixin ClusterOptions cluster;

  @Override
  public Integer call() throws Exception {
    if (body != null && (rows != null || !context.isEmpty())) {
      throw usageError("--body is the whole request, so give neither --rows nor COLUMN=VALUE.");
    } else if (rows != null) {
      cluster.reach(rows);
    }
    byte[] sent = body == null ? null : read(body);
    try (RequestService service = RequestService.open(cluster.connect(Service.HBASE))) {
      ServedView served = service.view(view);
      Answer answer = served.answer(request(served, sent), Deadline.in(TIMEOUT));
      List<InputStatus> inputs = InputStatuses.of(answer);
      if (json) {
        out().print(new AnswerJson(answer, inputs, List.of()).line(false));
      } else {
        Listing.printTable(table(answer), out());
      }
      out().flush();
      warnOf(inputs, answer.rows().size());
    }
    return 0;
  }

  private static byte[] read(Path file) {
    try {
      return file.toString().equals("-") ? System.in.readAllBytes() : Files.readAllBytes(file);
    } catch (NoSuchFileException e) {
      throw new FootfallException("There is no file " + file + ".", e);
    } catch (IOException e) {
      throw new FootfallException("Cannot read " + file + ": " + e, e);
    }
  }

  private List<@Nullable Object[]> request(ServedView served, byte @Nullable [] sent) {
    if (sent != null) {
      return RequestJson.parse(sent, served.view(), served.zone(), false).rows();
    }
    RequestArguments arguments = new RequestArguments(served.view(), served.zone(), context);
    return rows == null ? arguments.rows() : arguments.rows(rows, csv.options(), this::warn);
  }

  /** One row is listed downwards, since a view often has more outputs than fit on a line. */
  private static List<List<String>> table(Answer answer) {
    List<Column> outputs = answer.view().columns();
    List<String> names = outputs.stream().map(output -> Listing.text(output.name())).toList();
    if (answer.rows().size() == 1) {
      List<String> values = texts(outputs, answer.rows().get(0));
      return IntStream.range(0, names.size())
          .mapToObj(i -> List.of(names.get(i), values.get(i)))
          .toList();
    }
    List<List<String>> lines = new ArrayList<>(List.of(after("row", names)));
    for (int i = 0; i < answer.rows().size(); i++) {
      lines.add(after(Integer.toString(i), texts(outputs, answer.rows().get(i))));
    }
    return lines;
  }

  private static List<String> texts(List<Column> outputs, @Nullable Object[] row) {
    return IntStream.range(0, row.length)
        .mapToObj(i -> Listing.value(outputs.get(i).type(), row[i]))
        .toList();
  }

  private static List<String> after(String first, List<String> rest) {
    List<String> cells = new ArrayList<>(rest);
    cells.add(0, first);
    return cells;
  }

  private void warnOf(List<InputStatus> inputs, int rowCount) {
    Map<Warning, List<String>> columns = new LinkedHashMap<>();
    for (InputStatus each : inputs) {
      Warning warning = new Warning(each.input(), each.status(), each.rows());
      columns.computeIfAbsent(warning, unused -> new ArrayList<>()).add(each.column());
    }
    columns.forEach(
        (warning, names) ->
            warn(
                "%s is %s%s: %s."
                    .formatted(
                        warning.input(),
                        warning.status().name().toLowerCase(Locale.ROOT),
                        warning.rows().size() == rowCount ? "" : listed(warning.rows()),
                        String.join(", ", names))));
  }

  private static String listed(List<Integer> indexes) {
    return indexes.stream()
        .limit(LISTED_ROWS)
        .map(String::valueOf)
        .collect(
            Collectors.joining(
                ", ",
                indexes.size() == 1 ? " for row " : " for rows ",
                indexes.size() > LISTED_ROWS ? " and more" : ""));
  }

  private void warn(String warning) {
    err().println("Warning: " + Listing.text(warning));
  }
}
