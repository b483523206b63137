package dev.footfall.serving.log;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads some of a log's requests, spread evenly over all that match. It reads the records twice,
 * first to count them, so that it holds only one request at a time.
 */
public final class LogSample {
  /** The records of a request are sent together, so few requests are ever unfinished at once. */
  private static final int MAX_UNFINISHED = 32;

  /**
   * Which requests to read.
   *
   * @param view null for all views
   * @param from the earliest time of a request
   * @param to the time before which a request was made
   * @param recentFrom requests from this time on are only counted
   */
  public record Selection(
      String namespace,
      String pipeline,
      @Nullable String view,
      long from,
      long to,
      long recentFrom,
      int limit) {}

  /**
   * What the log held.
   *
   * @param matching the requests that match the selection, apart from the recent ones
   * @param foreign the records of other namespaces or pipelines
   * @param damaged the records that cannot be read, and the sampled requests that lack a record
   */
  public record Counts(long matching, long recent, long foreign, long damaged) {}

  private final Selection selection;
  private final Map<String, List<LoggedRequest>> unfinished = new LinkedHashMap<>();
  private long matching;
  private long recent;
  private long foreign;
  private long damaged;
  private long passed;

  private LogSample(Selection selection) {
    this.selection = selection;
  }

  public static Counts read(
      RequestLogTopic.Records records, Selection selection, Consumer<LoggedRequest> action) {
    LogSample sample = new LogSample(selection);
    records.forEach(sample::count);
    records.forEach(record -> sample.take(record).ifPresent(action));
    return new Counts(
        sample.matching, sample.recent, sample.foreign, sample.damaged + sample.unfinished.size());
  }

  private void count(byte @Nullable [] record) {
    LoggedRequest.Header header = header(record);
    if (header == null) {
      damaged++;
    } else if (!isOwn(header)) {
      foreign++;
    } else if (header.part() == 0 && matches(header)) {
      matching += isRecent(header) ? 0 : 1;
      recent += isRecent(header) ? 1 : 0;
    }
  }

  private Optional<LoggedRequest> take(byte @Nullable [] record) {
    LoggedRequest.Header header = header(record);
    if (header == null || !isOwn(header) || !matches(header) || isRecent(header)) {
      return Optional.empty();
    }
    if (header.part() == 0 ? !isNextChosen() : unfinished.isEmpty()) {
      return Optional.empty();
    }
    Optional<LoggedRequest> part = LoggedRequest.parse(record, LoggedRequest.class);
    damaged += part.isEmpty() && header.part() == 0 ? 1 : 0;
    return part.flatMap(this::assemble);
  }

  private boolean isNextChosen() {
    long before = passed++ * selection.limit() / Math.max(1, matching);
    return passed * selection.limit() / Math.max(1, matching) > before;
  }

  private Optional<LoggedRequest> assemble(LoggedRequest part) {
    List<LoggedRequest> parts = part.part() == 0 ? new ArrayList<>() : unfinished.get(part.id());
    if (parts == null || parts.size() != part.part()) {
      return Optional.empty();
    }
    parts.add(part);
    if (part.last()) {
      unfinished.remove(part.id());
      return Optional.of(LoggedRequest.join(parts));
    }
    unfinished.put(part.id(), parts);
    if (unfinished.size() > MAX_UNFINISHED) {
      Iterator<String> oldest = unfinished.keySet().iterator();
      oldest.next();
      oldest.remove();
      damaged++;
    }
    return Optional.empty();
  }

  private static LoggedRequest.@Nullable Header header(byte @Nullable [] record) {
    return LoggedRequest.parse(record, LoggedRequest.Header.class)
        .filter(header -> header.format() == LoggedRequest.FORMAT)
        .orElse(null);
  }

  private boolean isOwn(LoggedRequest.Header header) {
    return header.namespace().equals(selection.namespace())
        && header.pipeline().equals(selection.pipeline());
  }

  private boolean matches(LoggedRequest.Header header) {
    long now = header.now().toEpochMilli();
    return selection.from() <= now
        && now < selection.to()
        && (selection.view() == null || header.view().equals(selection.view()));
  }

  private boolean isRecent(LoggedRequest.Header header) {
    return header.now().toEpochMilli() >= selection.recentFrom();
  }
}
