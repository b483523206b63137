package dev.footfall.client;

import dev.footfall.FootfallException;
import dev.footfall.schema.Column;
import dev.footfall.store.meta.Readiness;
import dev.footfall.store.profile.ProfileJson;
import dev.footfall.store.profile.ProfileLookup;
import dev.footfall.store.profile.ProfileLookup.Found;
import dev.footfall.value.ValueType;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One key's features. A feature is named by its qualifier, whose prefix may be left out. */
public final class ProfileRow {
  private final Selection selection;
  private final Found found;
  private final long staleBefore;

  ProfileRow(Selection selection, Found found, long staleBefore) {
    this.selection = selection;
    this.found = found;
    this.staleBefore = staleBefore;
  }

  public List<String> key() {
    return found.profile().key();
  }

  /** The instant of the values; empty if the key has no row. */
  public Optional<Instant> asOf() {
    return !found.hasRow() || found.profile().asOf() == ProfileLookup.NO_INSTANT
        ? Optional.empty()
        : Optional.of(Instant.ofEpochMilli(found.profile().asOf()));
  }

  /** The qualifiers that were read. */
  public List<String> features() {
    return selection.chosen.features().stream().map(Column::name).toList();
  }

  public Status status(String feature) {
    int place = selection.place(feature);
    String qualifier = qualifier(place);
    if (found.unreadable().containsKey(qualifier)) {
      return Status.UNREADABLE;
    } else if (isFilling(place)) {
      return Status.FILLING;
    } else if (found.notComputed().contains(qualifier)) {
      return Status.NOT_COMPUTED;
    } else if (selection.view.currentAt(qualifier) < staleBefore) {
      return Status.STALE;
    } else if (!selection.view.isComplete(qualifier, found, place)) {
      return Status.INCOMPLETE;
    } else if (!found.known().get(place)) {
      return Status.UNKNOWN;
    }
    return found.profile().values()[place] == null ? Status.NULL : Status.PRESENT;
  }

  /**
   * Whether the value has all the events of its window. This tells even where the status is STALE.
   */
  public boolean isComplete(String feature) {
    int place = selection.place(feature);
    return selection.view.isComplete(qualifier(place), found, place);
  }

  /**
   * A Long, Integer, Short, Byte, Double, Float, BigDecimal, String, Boolean or {@code java.time}
   * object; a List for an array or a ROW; or a Map. Throws if the status is UNREADABLE.
   */
  public @Nullable Object get(String feature) {
    int place = selection.place(feature);
    found.requireReadable(qualifier(place));
    return found.profile().values()[place];
  }

  /** Throws unless the value is null or of that class. */
  public <T> @Nullable T get(String feature, Class<T> type) {
    Object value = get(feature);
    if (value != null && !type.isInstance(value)) {
      throw notA(feature, type.getSimpleName());
    }
    return type.cast(value);
  }

  /** For any whole number type. */
  public long getLong(String feature, long ifNull) {
    if (!type(feature).integral()) {
      throw notA(feature, "whole number");
    }
    return get(feature) instanceof Number number ? number.longValue() : ifNull;
  }

  /** For any number type. */
  public double getDouble(String feature, double ifNull) {
    if (!type(feature).numeric()) {
      throw notA(feature, "number");
    }
    return get(feature) instanceof Number number ? number.doubleValue() : ifNull;
  }

  /** What {@code footfall get --json} prints. */
  public String toJson() {
    return json(found.missing());
  }

  /** The same, with each feature's status under {@code meta:status}. */
  public String toJsonWithStatus() {
    Map<String, String> statuses = new LinkedHashMap<>();
    features()
        .forEach(feature -> statuses.put(feature, status(feature).name().toLowerCase(Locale.ROOT)));
    found.missing().forEach(statuses::putIfAbsent);
    return json(statuses);
  }

  @Override
  public String toString() {
    return toJson();
  }

  private String json(Map<String, String> statuses) {
    return ProfileJson.line(
        selection.chosen,
        found.profile(),
        selection.view.incomplete(selection.chosen, found),
        statuses);
  }

  private boolean isFilling(int place) {
    Readiness readiness = selection.view.readiness().get(qualifier(place));
    return readiness != null && readiness.filling() && found.profile().values()[place] == null;
  }

  private String qualifier(int place) {
    return selection.chosen.features().get(place).name();
  }

  private ValueType type(String feature) {
    return selection.chosen.features().get(selection.place(feature)).type();
  }

  private FootfallException notA(String feature, String wanted) {
    return new FootfallException(feature + " is " + type(feature) + ", not a " + wanted + ".");
  }
}
