package dev.footfall.cli;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.footfall.schema.UpgradePlan;
import dev.footfall.store.meta.Readiness;
import java.io.PrintWriter;
import java.time.Instant;
import java.util.Locale;
import org.apache.commons.lang3.StringUtils;

/** Formats an upgrade plan, and the readiness of features that are not complete. */
final class PlanText {
  private PlanText() {}

  static void print(UpgradePlan plan, PrintWriter out) {
    int width =
        plan.changes().stream().mapToInt(change -> change.qualifier().length()).max().orElse(1);
    String view = "";
    for (UpgradePlan.Change change : plan.changes()) {
      if (!change.view().equals(view)) {
        view = change.view();
        out.println("View " + view);
      }
      out.println("  " + StringUtils.rightPad(change.qualifier(), width) + "  " + describe(change));
    }
    plan.requestViews()
        .forEach(
            change -> out.println("Request view " + change.view() + ": " + word(change.kind())));
  }

  static String json(UpgradePlan.RequestChange change) {
    return JsonNodeFactory.instance
        .objectNode()
        .put("request_view", change.view())
        .put("change", word(change.kind()))
        .toString();
  }

  static String json(UpgradePlan.Change change) {
    return JsonNodeFactory.instance
        .objectNode()
        .put("view", change.view())
        .put("qualifier", change.qualifier())
        .put("change", word(change.kind()))
        .put("formerly", change.formerly())
        .put("filled_from_history", change.filled())
        .toString();
  }

  /** Describes a feature that is not complete, and when it will be. */
  static String describe(Readiness readiness) {
    if (readiness.filling()) {
      return "still filling";
    }
    return readiness.completeFrom() == Long.MAX_VALUE
        ? "never complete: its oldest events are not stored"
        : "complete from " + Instant.ofEpochMilli(readiness.completeFrom());
  }

  private static String describe(UpgradePlan.Change change) {
    return word(change.kind())
        + switch (change.kind()) {
          case KEPT, DROPPED -> "";
          case EXTENDED -> " by new parts of the union, with its state kept";
          case RENAMED -> " from " + change.formerly();
          case ADDED, CHANGED ->
              change.filled() ? ", filled from history" : ", from state that is kept";
        };
  }

  private static String word(UpgradePlan.Kind kind) {
    return kind.name().toLowerCase(Locale.ROOT);
  }
}
