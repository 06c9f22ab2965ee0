package rds.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.util.List;
import javax.xml.stream.XMLStreamException;
import rds.Failure;
import rds.compare.Sketch;
import rds.protocol.Digest;
import rds.protocol.ResponseDocument;
import rds.protocol.RowsRequest;
import rds.protocol.TaskDescription;
import rds.protocol.XmlCursor;

/** Any bytes, read as any document of the protocol, give a result or a failure in words. */
public final class Streams {
  /** Valid documents, which the input's first byte picks and the rest of it edits. */
  private static final List<String> SEEDS =
      List.of(
          "<Response task='t' version='1' xmlns:i='http://www.w3.org/2001/XMLSchema-instance'><Rows alias='row'><Columns>"
              + "<Column name='a' type='Text' kind='char' size='3'/><Column name='b_x0020_' type='Number' scale='2' holds='nan'/></Columns>"
              + "<row><a encoding='base64'>AA==</a><b_x0020_ i:nil='true'/></row><row><b_x0020_>1</b_x0020_></row></Rows><End rows='2' next='?p'/></Response>",
          "<Description task='t' version='1' compares='true'><Rows alias='row'><Columns><Column name='a' type='Date'/></Columns></Rows><End rows='0'/></Description>",
          "<Digests task='t' version='1'><Digest alias='row' rows='2' sum='5'><Tallies>1 -2 3</Tallies><Cells>1 2 3 4 5 6 7 8 9 10 11 12</Cells></Digest><End/></Digests>",
          "<Request version='1' for='digests' commit='false'><Rows alias='row' sum='1' cells='8'><Column name='a'/><Recipe seed='1' keys='1'>"
              + "<Part column='0' declared='Date' type='Text' size='30'/><Part constant='1.5' type='Number' kind='decimal' size='5' scale='2'/></Recipe><Keys>1 2</Keys></Rows></Request>",
          "");

  private Streams() {}

  public static void fuzzerTestOneInput(byte[] input) {
    if (input.length < 4) {
      return;
    }
    byte[] seed = SEEDS.get(Byte.toUnsignedInt(input[0]) % SEEDS.size()).getBytes(UTF_8);
    int from = Math.min(Byte.toUnsignedInt(input[1]) + Byte.toUnsignedInt(input[2]), seed.length);
    int to = Math.min(from + Byte.toUnsignedInt(input[3]), seed.length);
    ByteArrayOutputStream document = new ByteArrayOutputStream();
    document.write(seed, 0, from);
    document.write(input, 4, input.length - 4);
    document.write(seed, to, seed.length - to);
    try {
      XmlCursor.read(new ByteArrayInputStream(document.toByteArray()), null, "it", Streams::read);
    } catch (Failure expected) {
      assertThat(expected.getMessage()).isNotBlank();
    }
  }

  private static Object read(XmlCursor in) throws XMLStreamException {
    return switch (in.name()) {
      case ResponseDocument.ROOT ->
          ResponseDocument.read(in, List.of(new Sink("row", List.of("b ", "a"))));
      case TaskDescription.ROOT -> TaskDescription.read(in);
      case Digest.ROOT ->
          Digest.readAll(in).values().stream()
              .map(digest -> new Sketch(4).differences(digest.cells()))
              .toList();
      case "Request" -> RowsRequest.read(in);
      default -> in.name();
    };
  }
}
