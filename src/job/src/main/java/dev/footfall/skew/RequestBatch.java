package dev.footfall.skew;

import dev.footfall.feature.Definitions;
import dev.footfall.feature.RequestView;
import dev.footfall.schema.Column;
import dev.footfall.serving.log.LoggedRequest;
import dev.footfall.value.ValueJson;
import dev.footfall.value.ValueText;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Collects logged requests, so that many share one reading of the history, and reports on them. */
final class RequestBatch {
  private static final long MAX_VALUES = 2_000_000;

  private final CurrentViews current;
  private final BiConsumer<List<Read>, ErasedData> history;
  private final Supplier<ErasedData> erasures;
  private final ClassLoader userCode;
  private final SkewReport report;
  private final Map<String, OutputReplay> replays = new HashMap<>();
  private final List<RequestCheck> requests = new ArrayList<>();
  private ErasedData erased;
  private long values;

  /**
   * Creates an empty batch.
   *
   * @param history gives a verdict to every column of some reads
   * @param erasures reads the erasures as they are now
   */
  RequestBatch(
      Definitions definitions,
      BiConsumer<List<Read>, ErasedData> history,
      Supplier<ErasedData> erasures,
      SkewReport report,
      ClassLoader userCode) {
    current = new CurrentViews(definitions);
    this.history = history;
    this.erasures = erasures;
    this.report = report;
    this.userCode = userCode;
    erased = erasures.get();
  }

  void add(LoggedRequest logged) {
    if (erased.isOfErasedUser(logged)) {
      report.skip(Doubt.ERASED, 1);
      return;
    }
    try {
      RequestCheck request = new RequestCheck(logged, current);
      requests.add(request);
      values += request.values();
    } catch (IOException damaged) {
      report.damaged++;
    }
    if (values >= MAX_VALUES) {
      finish();
    }
  }

  /** Judges the requests so far, and empties the batch. */
  void finish() {
    List<Read> reads = requests.stream().flatMap(each -> each.reads.values().stream()).toList();
    while (!reads.isEmpty()) {
      history.accept(reads, erased);
      reads = new ArrayList<>();
      for (RequestCheck request : requests) {
        if (request.view != null) {
          reads.addAll(replay(request.view).addMissingReads(request));
        }
      }
    }
    ErasedData before = erased;
    erased = erasures.get();
    if (erased.erasures().differsFrom(before.erasures())) {
      // An erasure may have deleted events while they were being read.
      report.skip(Doubt.ERASED, requests.size());
    } else {
      requests.forEach(this::report);
    }
    requests.clear();
    values = 0;
  }

  private void report(RequestCheck request) {
    report.checked++;
    Verdict outdated = new Verdict.Unjudged(Doubt.OTHER_DEFINITION);
    request.outdated.forEach((name, count) -> report.tally(name).add(outdated, count));
    request.reads.values().forEach(this::report);
    RequestView view = request.view;
    if (current.has(request.viewName)) {
      report.onlyOutdated.merge(request.viewName, view == null, Boolean::logicalAnd);
    }
    if (view == null) {
      return;
    }
    replay(view)
        .judge(
            request,
            (row, output, verdict, expected) -> {
              Column column = view.outputs().get(output).column();
              Object served = request.outputs.get(row)[output];
              report(
                  new SkewReport.Name(true, view.name(), column.name()),
                  verdict,
                  Arrays.asList(request.requests.get(row)),
                  () ->
                      new SkewReport.Example(
                          texts(view.request(), request.requests.get(row)),
                          request.now,
                          column.type(),
                          served,
                          expected));
            });
  }

  private void report(Read read) {
    @Nullable Object[] served = read.served;
    for (int i = 0; served != null && i < served.length; i++) {
      Column column = read.input.columns().get(i);
      Object value = served[i];
      Object expected = read.expected[i];
      report(
          new SkewReport.Name(false, read.input.name(), column.name()),
          Objects.requireNonNull(read.verdicts[i]),
          read.key,
          () -> new SkewReport.Example(read.key, read.times.now(), column.type(), value, expected));
    }
  }

  private void report(
      SkewReport.Name name, Verdict verdict, List<?> key, Supplier<SkewReport.Example> wrong) {
    SkewReport.Tally tally = report.tally(name);
    tally.add(verdict, 1);
    if (verdict.equals(Verdict.WRONG) && tally.wantsExamples()) {
      SkewReport.Example example = wrong.get();
      if (!erased.mayNameUser(Arrays.asList(key, example.served(), example.expected()))) {
        tally.offer(example);
      }
    }
  }

  private OutputReplay replay(RequestView view) {
    return replays.computeIfAbsent(view.name(), unused -> new OutputReplay(view, userCode));
  }

  private static List<String> texts(List<Column> columns, @Nullable Object[] row) {
    List<String> texts = new ArrayList<>();
    for (int i = 0; i < row.length; i++) {
      Object value = row[i];
      texts.add(
          value != null && columns.get(i).type().scalar()
              ? ValueText.format(value)
              : ValueJson.format(columns.get(i).type(), value));
    }
    return texts;
  }
}
