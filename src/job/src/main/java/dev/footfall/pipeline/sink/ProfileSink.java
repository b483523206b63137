package dev.footfall.pipeline.sink;

import dev.footfall.config.Settings;
import dev.footfall.pipeline.runtime.KeyGroups;
import dev.footfall.pipeline.runtime.WriteQueues;
import dev.footfall.schema.Profile;
import dev.footfall.schema.ViewSchema;
import dev.footfall.store.Store;
import dev.footfall.store.meta.KeyGroupAssignment;
import dev.footfall.writer.ProfileWriter;
import dev.footfall.writer.WriteObserver;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.runtime.state.KeyGroupRange;

/**
 * Writes a view's profiles to HBase. The pipeline's definitions must have been installed first.
 *
 * <p>Each subtask leases the cell timestamps for its own key groups. The sink must therefore follow
 * the keyed operator directly, with no shuffle between them.
 */
public final class ProfileSink extends StoreSink<Profile, ProfileWriter> {
  private static final long serialVersionUID = 1L;

  private final String pipeline;
  private final ViewSchema view;

  public ProfileSink(Settings settings, String pipeline, ViewSchema view) {
    super(settings);
    this.pipeline = pipeline;
    this.view = view;
  }

  @Override
  ProfileWriter open(Store store, String job, TaskInfo task, WriteObserver observer) {
    int writers = task.getNumberOfParallelSubtasks();
    KeyGroupRange groups = new KeyGroups(KeyGroupAssignment.KEY_GROUPS, task).range();
    KeyGroupAssignment assignment =
        new KeyGroupAssignment(job, groups.getStartKeyGroup(), groups.getEndKeyGroup(), writers);
    ProfileWriter writer = new ProfileWriter(store, pipeline, view, assignment, observer);
    WriteQueues.add(writer);
    return writer;
  }

  @Override
  void write(ProfileWriter writer, Profile profile) throws InterruptedException {
    writer.write(profile);
  }
}
