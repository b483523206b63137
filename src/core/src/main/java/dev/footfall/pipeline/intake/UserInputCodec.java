package dev.footfall.pipeline.intake;

import dev.footfall.feature.EventTable;
import dev.footfall.pipeline.view.WindowInputCodec;
import dev.footfall.pipeline.wire.Codec;
import dev.footfall.pipeline.wire.Texts;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import java.util.ArrayList;
import java.util.List;

/** A {@link UserInput} on the network. This is the per-event path. */
public record UserInputCodec(AdmittedCodec admitted, WindowInputCodec inputs)
    implements Codec<UserInput> {
  private static final int ADMITTED = 0;
  private static final int UNSEEN = 1;
  private static final int FIRST_VIEW = 2;

  public UserInputCodec(EventTable table) {
    this(new AdmittedCodec(table.fields()), new WindowInputCodec());
  }

  @Override
  public void write(UserInput record, ByteWriter out) {
    if (record instanceof UserInput.ForView forView) {
      Texts.write(forView.user(), out.writeUnsigned((long) forView.view() + FIRST_VIEW));
      inputs.write(forView.input(), out);
    } else if (record instanceof UserInput.Unseen unseen) {
      Texts.write(unseen.user(), out.write(UNSEEN));
      Texts.write(unseen.id(), out);
      out.write(unseen.recent() ? 1 : 0).writeUnsigned(unseen.inputs().size());
      unseen.inputs().forEach(input -> write(input, out));
    } else {
      admitted.write((Admitted) record, out.write(ADMITTED));
    }
  }

  @Override
  public UserInput read(ByteReader in) {
    int tag = in.readCount();
    return switch (tag) {
      case ADMITTED -> admitted.read(in);
      case UNSEEN ->
          new UserInput.Unseen(Texts.read(in), Texts.read(in), in.read() == 1, forViews(in));
      default -> new UserInput.ForView(Texts.read(in), tag - FIRST_VIEW, inputs.read(in));
    };
  }

  private List<UserInput.ForView> forViews(ByteReader in) {
    List<UserInput.ForView> list = new ArrayList<>();
    for (int left = in.readCount(); left > 0; left--) {
      list.add((UserInput.ForView) read(in));
    }
    return list;
  }
}
