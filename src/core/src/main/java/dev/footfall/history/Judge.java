package dev.footfall.history;

import dev.footfall.feature.Feature;
import dev.footfall.feature.View;
import dev.footfall.store.ProfileReader;
import dev.footfall.store.Store;
import dev.footfall.store.ValueJson;
import dev.footfall.time.Durations;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ValueType;
import dev.footfall.window.Contribution;
import dev.footfall.window.Profile;
import dev.footfall.window.ViewKey;
import dev.footfall.window.ViewWindows;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Weighs all the evidence on one subject of a {@link Witness}, and then on the next. For one
 * thread.
 */
final class Judge {
  private static final String NULL = "null";

  private final AuditScope scope;
  private final List<View> views;
  private final List<ProfileReader> profiles;
  private final List<ViewWindows> windows = new ArrayList<>();

  private int view;
  private String key = "";
  private boolean listed;
  private long events;
  private long newest;
  private @Nullable Profile row;
  private long limit;

  Judge(AuditScope scope, Store store, ClassLoader userCode) {
    this.scope = scope;
    views = scope.definitions().views();
    profiles = views.stream().map(each -> store.tolerantProfiles(each.schema())).toList();
    views.forEach(each -> windows.add(ViewWindows.inMemory(each, userCode)));
  }

  void open(String subject) {
    int colon = subject.indexOf(':');
    view = Integer.parseInt(subject.substring(0, colon));
    key = subject.substring(colon + 1);
    listed = false;
    events = 0;
    newest = 0;
    if (view != Witness.INDEX) {
      row = profiles.get(view).get(List.of(columns())).get(0).orElse(null);
      limit = row != null ? row.asOf() : scope.streaming() ? Long.MAX_VALUE : clock();
    }
  }

  void hear(byte[] evidence) {
    if (evidence.length == 0) {
      listed = true;
      return;
    }
    events++;
    Contribution event =
        view == Witness.INDEX ? null : Contribution.read(key, ByteReader.of(evidence));
    if (event != null && event.time() < limit) {
      newest = Math.max(newest, event.time());
      windows.get(view).add(event, Long.MAX_VALUE);
    }
  }

  List<Finding> close() {
    return view == Witness.INDEX ? judgeIndexRow() : judgeRow();
  }

  private List<Finding> judgeIndexRow() {
    List<String> parts = ViewKey.split(key, 3);
    // An index row and its day's events lapse up to a day apart.
    boolean lapsing =
        (LocalDate.parse(parts.get(1)).toEpochDay() - 2) * Durations.DAY < scope.lapsedBefore();
    if (listed == (events > 0) || lapsing) {
      return List.of();
    }
    return List.of(
        new Finding(
            null,
            parts,
            "",
            listed ? Finding.Kind.EXTRA : Finding.Kind.MISSING,
            String.valueOf(listed),
            String.valueOf(!listed),
            0));
  }

  private List<Finding> judgeRow() {
    View definition = views.get(view);
    long asOf = row == null ? Math.max(clock(), newest + 1) : row.asOf();
    @Nullable Object[] expected = windows.get(view).take(key, asOf).values();
    // An absent row means the values over no events.
    @Nullable Object[] stored = (row == null ? windows.get(view).take(key, asOf) : row).values();
    List<Finding> findings = new ArrayList<>();
    for (int i = 0; i < expected.length; i++) {
      Feature feature = definition.features().get(i);
      String is = text(feature, stored[i]);
      String should = text(feature, expected[i]);
      if (!is.equals(should) && scope.vouchesFor(definition, feature, asOf)) {
        Finding.Kind kind =
            row == null || is.equals(NULL)
                ? Finding.Kind.MISSING
                : events == 0 ? Finding.Kind.EXTRA : Finding.Kind.MISMATCHED;
        findings.add(
            new Finding(
                definition.name(),
                columns(),
                feature.qualifier(),
                kind,
                is,
                should,
                row == null ? 0 : asOf));
      }
    }
    return findings;
  }

  private long clock() {
    return scope.clocks().getOrDefault(views.get(view).name(), 0L);
  }

  private List<String> columns() {
    return ViewKey.split(key, views.get(view).keys().size());
  }

  /** An empty string is stored as NULL is. */
  private static String text(Feature feature, @Nullable Object value) {
    if (value instanceof ProfileReader.Garbled cell) {
      return ValueJson.format(ValueType.STRING, "the bytes " + cell.bytes());
    }
    return "".equals(value) ? NULL : ValueJson.format(feature.value().type(), value);
  }
}
