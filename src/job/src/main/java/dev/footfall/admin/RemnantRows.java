package dev.footfall.admin;

import dev.footfall.schema.Column;
import dev.footfall.store.Store;
import dev.footfall.store.hbase.CellCodec;
import dev.footfall.store.hbase.KeyRange;
import dev.footfall.store.meta.ColumnOwnership;
import dev.footfall.store.meta.Erasures;
import dev.footfall.store.profile.ProfileKeys;
import dev.footfall.store.profile.ProfileLookup;
import dev.footfall.store.profile.ProfileRows;
import dev.footfall.writer.RowCleaner;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Result;
import org.jspecify.annotations.Nullable;

/**
 * Deletes the rows that remain after a rebuild of a view whose keys are computed from an erased
 * user's id. The rebuild leaves a row of empty values under each key that only this user had, and
 * that key may reveal the id.
 *
 * <p>A row in which any pipeline or import has a value is in use, and is left alone. An empty row
 * is deleted with all its cells and its archived copies only if its key is known to be the user's:
 * one of the user's events had the key, and the key shows the id. Either sign alone proves nothing.
 * Other users share a key such as {@code MOD(user_id, 10)}, and the key {@code 17hat} contains the
 * id 7 by chance. Such a row loses only Footfall's own cells, and disappears if it has no others.
 */
final class RemnantRows {
  private final Store store;
  private final String user;
  private final Remnant remnant;
  private final Erasures erasures;
  private final List<ColumnOwnership> owners;

  /** The keys that may be the user's, but whose rows have values from other sources. */
  private final Set<List<String>> keysInUse = new HashSet<>();

  RemnantRows(Store store, String user, Remnant remnant) {
    this.store = store;
    this.user = user;
    this.remnant = remnant;
    erasures = store.erasures().read();
    owners = store.catalog().ownership().on(remnant.view());
  }

  void delete() {
    if (owners.isEmpty()) {
      return;
    }
    RowDeleter deleter = new RowDeleter(store);
    deleter.delete(store.names().view(remnant.view()), KeyRange.ALL, this::deletion);
    deleter.deleteRows(
        store.names().archive(remnant.view()),
        KeyRange.ALL,
        row -> isUsersKey(key(row)) && !keysInUse.contains(key(row)));
  }

  private Optional<Delete> deletion(Result row) {
    List<String> key = key(row);
    if (!remnant.isKeyFromId(key) && !(remnant.everyRow() && showsId(key))) {
      return Optional.empty();
    }
    if (!owners.stream().allMatch(owner -> isEmpty(row, owner))) {
      keysInUse.add(key);
      return Optional.empty();
    }
    return isUsersKey(key)
        ? Optional.of(new Delete(row.getRow()))
        : Optional.of(RowCleaner.deletionOfAllCells(owners, row))
            .filter(Predicate.not(Delete::isEmpty));
  }

  private List<String> key(Result row) {
    return ProfileKeys.parse(row.getRow(), owners.get(0).view().keys().size());
  }

  private boolean isUsersKey(List<String> key) {
    return remnant.isKeyFromId(key) && showsId(key);
  }

  private boolean showsId(List<String> key) {
    return key.stream().anyMatch(text -> text.contains(user) || erasures.hasAsFieldValue(text));
  }

  /**
   * Whether each of the owner's features is NULL or has its value over no events. A feature that
   * reads the key is ignored, because its value over no events is not recorded.
   */
  private static boolean isEmpty(Result row, ColumnOwnership owner) {
    List<Column> features = owner.view().features();
    return new ProfileRows(owner.view(), List.of(owner), Map.of(), true)
        .decode(row).stream()
            .allMatch(
                profile ->
                    IntStream.range(0, features.size())
                        .allMatch(i -> isEmpty(profile.values()[i], features.get(i), owner)));
  }

  private static boolean isEmpty(@Nullable Object value, Column feature, ColumnOwnership owner) {
    ColumnOwnership.Meaning meaning = owner.meanings().get(feature.name());
    if (value == null || meaning == null || Boolean.TRUE.equals(meaning.readsKey())) {
      return true;
    }
    return !(value instanceof ProfileLookup.DamagedCell)
        && HexFormat.of()
            .formatHex(CellCodec.encode(feature.type(), value))
            .equals(meaning.empty());
  }
}
