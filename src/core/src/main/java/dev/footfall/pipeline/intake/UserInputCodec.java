package dev.footfall.pipeline.intake;

import dev.footfall.feature.EventTable;
import dev.footfall.pipeline.view.WindowInputCodec;
import dev.footfall.pipeline.wire.Codec;
import dev.footfall.pipeline.wire.Texts;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;

/** A {@link UserInput} on the network. This is the per-event path. */
public record UserInputCodec(AdmittedCodec admitted, WindowInputCodec inputs)
    implements Codec<UserInput> {
  public UserInputCodec(EventTable table) {
    this(new AdmittedCodec(table.fields()), new WindowInputCodec());
  }

  @Override
  public void write(UserInput record, ByteWriter out) {
    if (record instanceof UserInput.ForView forView) {
      Texts.write(forView.user(), out.writeUnsigned(forView.view() + 1L));
      inputs.write(forView.input(), out);
    } else {
      admitted.write((Admitted) record, out.write(0));
    }
  }

  @Override
  public UserInput read(ByteReader in) {
    int view = in.readCount() - 1;
    return view < 0
        ? admitted.read(in)
        : new UserInput.ForView(Texts.read(in), view, inputs.read(in));
  }
}
