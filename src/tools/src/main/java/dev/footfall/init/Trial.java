package dev.footfall.init;

import dev.footfall.config.Settings;
import dev.footfall.event.Decoded;
import dev.footfall.event.Reason;
import dev.footfall.event.Rejection;
import dev.footfall.format.EventDecoder;
import dev.footfall.schema.EventTable;
import dev.footfall.sql.DefinitionCompiler;
import java.util.EnumMap;
import java.util.Map;
import java.util.stream.Collectors;

/** Compiles a draft, and counts the sampled records that its table accepts. */
public final class Trial {
  private final Map<Reason, Integer> rejected = new EnumMap<>(Reason.class);
  private int records;
  private int accepted;

  private Trial() {}

  public static Trial of(Draft draft, Sample sample, Settings settings) {
    ClassLoader userCode = Thread.currentThread().getContextClassLoader();
    EventTable table = DefinitionCompiler.compile(draft.sql(), "the draft", userCode).onlyTable();
    EventDecoder decoder = new EventDecoder(table, settings, userCode);
    long now = System.currentTimeMillis();
    Trial trial = new Trial();
    for (Sample.Replay replay : sample.replays) {
      replay.run(table, record -> trial.count(decoder.decode(record, now)));
    }
    return trial;
  }

  private void count(Decoded outcome) {
    records++;
    if (outcome instanceof Rejection rejection) {
      rejected.merge(rejection.reason(), 1, Integer::sum);
    } else {
      accepted++;
    }
  }

  public boolean acceptsMost() {
    return 2 * accepted >= records;
  }

  /** Gives the reasons without their details, which quote the records. */
  public String summary() {
    if (records == 0) {
      return "There were no records to try it on.";
    }
    String reasons =
        rejected.entrySet().stream()
            .map(reason -> reason.getValue() + " as " + reason.getKey().code())
            .collect(Collectors.joining(", "));
    return "It accepts %d of %d sampled records%s."
        .formatted(accepted, records, rejected.isEmpty() ? "" : ", and rejects " + reasons);
  }
}
