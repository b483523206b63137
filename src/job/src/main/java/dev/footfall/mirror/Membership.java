package dev.footfall.mirror;

import dev.footfall.store.meta.MirroredView;
import dev.footfall.store.meta.MirroredViews;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Records in the meta table whether a pipeline's job mirrors a view. */
record Membership(MirroredViews records, String pipeline, String view) {
  private static final Logger LOG = LoggerFactory.getLogger(Membership.class);

  /** What Redis holds from before may have missed an erasure, so any change raises the epoch. */
  MirroredView enter(String address) {
    records.create(view, address);
    return records
        .update(
            view,
            was -> {
              if (!was.address().equals(address)) {
                LOG.warn(
                    "The mirror of {} moves from {} to {}. If that is another Redis, delete the keys footfall:{}:* from the old one.",
                    view,
                    was.address(),
                    address,
                    was.id());
                return was.placed(address, 0).writtenBy(pipeline, true).invalidated();
              }
              return was.pipelines().contains(pipeline)
                  ? was
                  : was.writtenBy(pipeline, true).invalidated();
            })
        .orElseThrow();
  }

  void leave() {
    records.update(view, was -> was.writtenBy(pipeline, false));
  }
}
