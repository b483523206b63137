package dev.footfall.history;

import dev.footfall.store.event.VersionReader;
import dev.footfall.store.event.VersionReader.AsOf;
import dev.footfall.store.hbase.Deadline;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds one keyed table's versions as of given times. It caches the newest versions of the keys
 * that it has met, which for most keys of a catalogue are all that they have.
 */
final class VersionLookup {
  private static final int CACHED_VERSIONS = 20_000;
  private static final Duration TIMEOUT = Duration.ofMinutes(5);

  /** Some of a key's versions, newest first. */
  private record Known(List<PastEvent> versions, boolean complete) {
    boolean reaches(long time) {
      return complete || timeOf(versions.get(versions.size() - 1)) <= time;
    }

    int weight() {
      return versions.size() + 1;
    }
  }

  private final VersionReader reader;
  private final TableEvents table;
  private final Map<String, Known> cache = new LinkedHashMap<>(16, 0.75f, true);
  private final LongSupplier removedUntil;
  private @Nullable Long lostBefore;
  private int cached;

  /** Creates a lookup, given the latest time at which a removed version of the table held. */
  VersionLookup(VersionReader reader, TableEvents table, LongSupplier removedUntil) {
    this.removedUntil = removedUntil;
    this.reader = reader;
    this.table = table;
  }

  /**
   * Returns for each question the newest version at or before its time, and then the others of the
   * same version time. Older ones may follow.
   */
  List<List<PastEvent>> find(List<AsOf> questions) {
    read(questions.stream().map(AsOf::key).filter(key -> !cache.containsKey(key)).map(AsOf::newest))
        .forEach(
            (asOf, known) -> {
              cache.put(asOf.key(), known);
              cached += known.weight();
            });
    Map<AsOf, Known> older =
        read(questions.stream().filter(asOf -> !newest(asOf).reaches(asOf.time())));
    List<List<PastEvent>> found =
        questions.stream()
            .map(
                asOf ->
                    older.getOrDefault(asOf, newest(asOf)).versions().stream()
                        .dropWhile(version -> timeOf(version) > asOf.time())
                        .toList())
            .toList();
    for (Iterator<Known> oldest = cache.values().iterator();
        cached > CACHED_VERSIONS;
        oldest.remove()) {
      cached -= oldest.next().weight();
    }
    return found;
  }

  /** Whether a key that has no version at this time may have had one that the retention removed. */
  boolean mayHaveLost(long time) {
    if (lostBefore == null) {
      lostBefore = table.history.streams().isEmpty() ? Long.MIN_VALUE : removedUntil.getAsLong();
    }
    return time < lostBefore;
  }

  private Known newest(AsOf asOf) {
    return Objects.requireNonNull(cache.get(asOf.key()));
  }

  private Map<AsOf, Known> read(Stream<AsOf> wanted) {
    List<AsOf> questions = wanted.distinct().toList();
    List<VersionReader.Newest> answers =
        table.history.streams().isEmpty()
            ? Collections.nCopies(questions.size(), new VersionReader.Newest(List.of(), true))
            : reader.find(questions, table, () -> Deadline.in(TIMEOUT));
    Map<AsOf, Known> found = new HashMap<>();
    for (int i = 0; i < questions.size(); i++) {
      VersionReader.Newest answer = answers.get(i);
      found.put(
          questions.get(i),
          new Known(answer.versions().stream().map(table::version).toList(), answer.complete()));
    }
    return found;
  }

  private static long timeOf(PastEvent version) {
    return version.stored().event().time();
  }
}
