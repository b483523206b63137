package dev.footfall.store.meta;

import dev.footfall.store.meta.MetaTable.Stored;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;

/** Reads and changes the meta table's records of mirrored views. It caches nothing. */
public final class MirroredViews {
  private static final String ROW = "mirrors";
  private static final int ID_DIGITS = 12;

  private final MetaTable meta;

  MirroredViews(MetaTable meta) {
    this.meta = meta;
  }

  public Optional<MirroredView> of(String view) {
    return meta.value(ROW, view, MirroredView.class);
  }

  public List<MirroredView> all() {
    return meta.values(ROW, MirroredView.class);
  }

  /** Gives the view a record with no pipelines, unless it has one. */
  public void create(String view, String address) {
    String id = HexFormat.of().toHexDigits(new SecureRandom().nextLong(), ID_DIGITS);
    meta.replace(ROW, view, null, new MirroredView(view, id, 0, address, Set.of(), 1, 0, Set.of()));
  }

  public void remove(String view) {
    meta.delete(ROW, List.of(view));
  }

  /** Changes the view's record atomically, if it has one, and returns the result. */
  public Optional<MirroredView> update(String view, UnaryOperator<MirroredView> change) {
    while (true) {
      Stored<MirroredView> stored = meta.read(ROW, view, MirroredView.class).orElse(null);
      if (stored == null) {
        return Optional.empty();
      }
      MirroredView next = change.apply(stored.value());
      if (next.equals(stored.value()) || meta.replace(ROW, view, stored, next)) {
        return Optional.of(next);
      }
    }
  }
}
