package dev.footfall.serving;

import dev.footfall.client.InputStatus;
import dev.footfall.client.Status;
import dev.footfall.serving.Answer.InputRow;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Finds the stored values behind an answer that a caller cannot rely on. */
public final class InputStatuses {
  private record StoredKey(String input, List<String> key) {}

  private record Finding(String input, String column, Status status) {}

  private InputStatuses() {}

  /** Returns one entry for each column of an input and each such status. It is usually empty. */
  public static List<InputStatus> of(Answer answer) {
    List<InputRow> doubtful = answer.inputs().stream().filter(InputStatuses::isDoubtful).toList();
    if (doubtful.isEmpty()) {
      return List.of();
    }
    Map<StoredKey, BitSet> readers = new HashMap<>();
    for (Answer.Join join : answer.joins()) {
      StoredKey key = new StoredKey(join.input().name(), join.key());
      readers.computeIfAbsent(key, unused -> new BitSet()).set(join.row());
    }
    Map<Finding, BitSet> findings = new LinkedHashMap<>();
    for (InputRow stored : doubtful) {
      String input = stored.input().name();
      BitSet rows = readers.getOrDefault(new StoredKey(input, stored.key()), new BitSet());
      for (int i = 0; i < stored.statuses().length; i++) {
        Status status = stored.statuses()[i];
        if (isReported(status)) {
          Finding finding = new Finding(input, stored.input().columns().get(i).name(), status);
          findings.computeIfAbsent(finding, unused -> new BitSet()).or(rows);
        }
      }
    }
    return findings.entrySet().stream()
        .map(each -> status(each.getKey(), each.getValue()))
        .toList();
  }

  private static InputStatus status(Finding finding, BitSet rows) {
    return new InputStatus(
        finding.input(), finding.column(), finding.status(), rows.stream().boxed().toList());
  }

  private static boolean isDoubtful(InputRow stored) {
    for (Status status : stored.statuses()) {
      if (isReported(status)) {
        return true;
      }
    }
    return false;
  }

  /** Whether answers, the request log and the metrics report a value that has this status. */
  public static boolean isReported(Status status) {
    return switch (status) {
      case UNREADABLE, FILLING, STALE, INCOMPLETE -> true;
      case NOT_COMPUTED, UNKNOWN, NULL, PRESENT -> false;
    };
  }
}
