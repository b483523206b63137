package dev.footfall.skew;

import dev.footfall.feature.RequestView;
import dev.footfall.serving.Answer;
import dev.footfall.serving.log.LoggedRequest;
import dev.footfall.value.ValueText;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One logged request, in the types of the current definitions, while it is being checked. */
final class RequestCheck {
  private static final Duration LONGEST_REQUEST = Duration.ofHours(1);

  /** One key of an input. */
  record RowName(String input, List<String> key) {}

  final String viewName;
  final long now;

  /** The view, unless it has changed since the request, so that only inputs can be judged. */
  final @Nullable RequestView view;

  final List<@Nullable Object[]> requests = new ArrayList<>();
  final List<@Nullable Object[]> outputs = new ArrayList<>();
  final Map<RowName, Read> reads = new LinkedHashMap<>();

  /** How many values of each feature were logged under another definition. */
  final Map<SkewReport.Name, Integer> outdated = new LinkedHashMap<>();

  private final long answeredAt;

  /** Throws if the request does not fit the definitions that its fingerprints name. */
  RequestCheck(LoggedRequest logged, CurrentViews current) throws IOException {
    viewName = logged.view();
    now = logged.now().toEpochMilli();
    answeredAt = Math.max(now, logged.answeredAt().toEpochMilli());
    if (answeredAt - now > LONGEST_REQUEST.toMillis()) {
      throw new IOException("The times of the request do not fit together");
    }
    view = current.viewOf(logged);
    for (LoggedRequest.Row row : logged.rows()) {
      if (view == null) {
        row.outputs().texts().keySet().forEach(output -> outdate(viewName, output, true));
      } else {
        requests.add(row.request().of(view.request()));
        outputs.add(row.outputs().of(view.columns()));
      }
    }
    Map<String, RequestView.Input> inputs = current.inputsOf(logged);
    for (LoggedRequest.Input row : logged.inputs()) {
      RequestView.Input input = inputs.get(row.input());
      List<String> known = input == null ? List.of() : input.columnNames();
      row.values().texts().keySet().stream()
          .filter(column -> !known.contains(column))
          .forEach(column -> outdate(row.input(), column, false));
      if (input != null) {
        reads.put(new RowName(row.input(), row.key()), read(input, row));
      }
    }
  }

  /** Adds a row that the request did not read, to learn its value at the request's time. */
  Read addRead(RequestView.Input input, List<String> key) {
    Read read = new Read(input, key, new Read.Times(now, answeredAt, now, now), null);
    reads.put(new RowName(input.name(), key), read);
    return read;
  }

  /** Estimates its size as a number of values. */
  long values() {
    return reads.values().stream().mapToLong(read -> 4 + 2L * read.expected.length).sum()
        + (view == null
            ? 0
            : (long) outputs.size() * (view.request().size() + view.outputs().size()));
  }

  private void outdate(String owner, String column, boolean output) {
    outdated.merge(new SkewReport.Name(output, owner, column), 1, Integer::sum);
  }

  private Read read(RequestView.Input input, LoggedRequest.Input row) throws IOException {
    checkKey(input, row.key());
    Instant asOf = row.asOf();
    Read.Times times =
        new Read.Times(
            now,
            answeredAt,
            asOf == null ? Answer.NO_ROW : asOf.toEpochMilli(),
            Math.max(0, row.currentAt().toEpochMilli()));
    Read read = new Read(input, row.key(), times, row.values().of(input.columns()));
    for (int i = 0; i < read.verdicts.length; i++) {
      read.verdicts[i] =
          switch (Objects.toString(row.statuses().get(input.columns().get(i).name()))) {
            case "filling" -> new Verdict.Unjudged(Doubt.FILLING);
            case "incomplete" -> new Verdict.Unjudged(Doubt.INCOMPLETE);
            default -> null;
          };
    }
    return read;
  }

  private static void checkKey(RequestView.Input input, List<String> key) throws IOException {
    try {
      for (int i = 0; i < Math.max(key.size(), input.keys().size()); i++) {
        ValueText.parse(input.keys().get(i).type(), key.get(i));
      }
    } catch (RuntimeException e) {
      throw new IOException("Not a key of " + input.name(), e);
    }
  }
}
