package dev.footfall.lifecycle;

import dev.footfall.batch.verify.Finding;
import dev.footfall.batch.verify.MirrorAudit;
import dev.footfall.batch.verify.Recheck;
import dev.footfall.mirror.admin.MirrorState;
import dev.footfall.mirror.admin.MirroredPart;
import dev.footfall.mirror.admin.RedisCalls;
import dev.footfall.store.Store;
import dev.footfall.store.hbase.Pause;
import dev.footfall.store.meta.ColumnOwnership;
import dev.footfall.store.meta.MirroredView;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/**
 * The part of {@code footfall verify} that compares the mirror with HBase, for the pipeline's own
 * and the imported columns of its views.
 *
 * <p>A wrong row shows that something else has written to Redis or HBase, and a sample cannot show
 * where else. A repair therefore invalidates the whole view, which the job then copies again.
 *
 * @param onFindings receives each view's differences, with Redis's values as the stored ones
 */
public record MirrorVerification(
    Deployment deployment, boolean repair, Consumer<Set<Finding>> onFindings) {

  /** Checks up to this many rows of each view. Returns true if nothing differs in the end. */
  public boolean check(long rows) {
    Store store = deployment.store();
    boolean consistent = true;
    for (MirroredView mirror : store.catalog().mirrors().all()) {
      if (mirror.pipelines().contains(deployment.pipeline())) {
        Set<Finding> findings = differences(mirror, rows);
        if (!findings.isEmpty()) {
          onFindings.accept(findings);
          consistent &= repair;
          conclude(mirror.view(), findings.size());
        }
      }
    }
    return consistent;
  }

  private Set<Finding> differences(MirroredView mirror, long rows) {
    List<MirrorState> served = new ArrayList<>();
    for (MirrorState state : MirrorState.of(deployment.store(), mirror)) {
      if (state.isImported() || state.owner().equals(deployment.pipeline())) {
        if (state.kind() == MirrorState.Kind.SERVING || state.kind() == MirrorState.Kind.COPYING) {
          served.add(state);
        } else {
          say("Not checked: the mirror of " + state.describe());
        }
      }
    }
    Set<Finding> findings = new LinkedHashSet<>();
    if (!served.isEmpty()) {
      try (RedisCalls redis = new RedisCalls(deployment.store().settings())) {
        for (MirroredPart part : MirroredPart.of(deployment.store(), redis, mirror)) {
          served.stream()
              .filter(state -> state.owner().equals(part.owner().pipeline()))
              .forEach(state -> findings.addAll(audit(part, state.subject(), rows)));
        }
      }
    }
    return findings;
  }

  private Set<Finding> audit(MirroredPart part, String subject, long rows) {
    MirrorAudit audit = new MirrorAudit(part);
    audit.run(rows);
    if (audit.hasSuspects()) {
      say("Some writes to the mirror may be under way. Looking again after two checkpoints.");
      deployment.running().ifPresent(Deployment::awaitWrites);
      // By then Redis has what HBase has acknowledged, or else its gate has closed.
      Pause.millis(ColumnOwnership.MAX_AGE.toMillis());
    }
    Recheck.Outcome outcome = audit.confirm();
    if (outcome.changedRows() > 0) {
      say(
          "Not checked: %s of the mirror that the job wrote meanwhile."
              .formatted(Verification.counted(outcome.changedRows(), "row")));
    }
    say(
        "Compared %s of %s with the mirror%s"
            .formatted(
                Verification.counted(audit.compared(), "row"),
                subject,
                outcome.lasting().isEmpty() ? ", and none differs." : "."));
    return outcome.lasting();
  }

  private void conclude(String view, int differences) {
    if (repair) {
      deployment.store().catalog().mirrors().update(view, MirroredView::invalidated);
      Pause.millis(ColumnOwnership.MAX_AGE.toMillis());
      say(
          "Repaired the mirror of %s. HBase answers for each row until the job has copied it again."
              .formatted(view));
    } else {
      say(
          "%s in the mirror of %s. Add --repair to have it copied again."
              .formatted(Verification.counted(differences, "difference"), view));
    }
  }

  private void say(String message) {
    deployment.progress().accept(message);
  }
}
