package dev.footfall.writer;

import dev.footfall.schema.Profile;
import dev.footfall.schema.ViewSchema;
import dev.footfall.store.Store;
import dev.footfall.store.meta.ColumnOwnership;
import dev.footfall.store.meta.KeyGroupAssignment;
import dev.footfall.store.profile.ProfileRows;
import java.util.List;
import java.util.Map;

/** Writes one share of a pipeline's view, under a lease on its cell timestamps. */
public final class ProfileWriter implements AsyncRowWriter {
  private final ProfileRows rows;

  private final LeasedTimestamps stamps;
  private final BatchWriter writer;
  private final ImportRenewer imported;

  /** Waits for earlier writers of these rows to go, and fails if one stays. */
  public ProfileWriter(
      Store store,
      String pipeline,
      ViewSchema view,
      KeyGroupAssignment share,
      WriteObserver observer) {
    LeaseCell lease =
        new LeaseCell(store.meta(), pipeline, view.name(), share, LeasedTimestamps.TERM);
    List<ColumnOwnership> own =
        store.catalog().claims().of(pipeline, view.name()).stream().toList();
    rows = new ProfileRows(view, own, Map.of(), false);
    long above =
        own.stream()
            .flatMap(claim -> claim.meanings().values().stream())
            .mapToLong(ColumnOwnership.Meaning::above)
            .max()
            .orElse(0);
    imported = new ImportRenewer(store, view.name());
    stamps = LeasedTimestamps.acquire(lease, above, observer::failed);
    try {
      writer =
          BatchWriter.start(
              store,
              store.names().view(view.name()),
              stamps,
              WriteBuffer.Gap.SHORT,
              share.writers(),
              observer);
    } catch (RuntimeException e) {
      stamps.close();
      throw e;
    }
  }

  /** Writes the changed features and {@code meta:as_of}. Waits while the buffer is full. */
  public void write(Profile profile) throws InterruptedException {
    if (!profile.isGone()) {
      writer.write(rows.encode(profile));
      if (profile.changed() == null) {
        imported.renew(profile.key());
      }
    } else if (stamps.floor() > 0) {
      writer.write(rows.delete(profile.key(), stamps.floor()));
    }
  }

  @Override
  public void flush() throws InterruptedException {
    writer.flush();
    imported.flush();
  }

  @Override
  public long bufferedBytes() {
    return writer.bufferedBytes();
  }

  /** How long the oldest write that is not yet acknowledged has waited. */
  public long longestWaitMillis() {
    return writer.longestWaitMillis();
  }

  @Override
  public void close() {
    imported.close();
    writer.close();
    stamps.close();
  }
}
