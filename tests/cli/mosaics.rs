//! Grids that are stored in many files, and LERC.

use crate::support::Sandbox;
use crate::volumes::{pattern, with_fixtures};

/// The tiles of tests/fixtures/make_volumes.py as gdalbuildvrt lists them. `extra` goes into the
/// last source.
fn vrt(extra: &str) -> String {
    let source = |(name, top, left, rows, cols, extra): (&str, i32, i32, i32, i32, &str)| {
        format!(
            r#"<ComplexSource>{extra}<SourceFilename relativeToVRT="1">tiles/{name}.tif</SourceFilename>
            <SourceBand>1</SourceBand><SrcRect xOff="0" yOff="0" xSize="{cols}" ySize="{rows}"/>
            <DstRect xOff="{left}" yOff="{top}" xSize="{cols}" ySize="{rows}"/><NODATA>9</NODATA>
            </ComplexSource>"#
        )
    };
    let sources = [("a", 0, 0, 20, 13, ""), ("b", 0, 10, 9, 7, ""), ("c", 7, 11, 13, 13, extra)]
        .map(source)
        .concat();
    format!(
        r#"<VRTDataset rasterXSize="24" rasterYSize="20"><SRS>EPSG:32632</SRS>
        <GeoTransform>412000, 10, 0, 5310000, 0, -10</GeoTransform>
        <VRTRasterBand dataType="Byte" band="1"><NoDataValue>9</NoDataValue>{sources}</VRTRasterBand>
        </VRTDataset>"#
    )
}

fn first_slice() -> Vec<String> {
    let of_label = |label: u8| {
        let cells = (0..20 * 24).filter(move |at| pattern(0, at / 24, at % 24) == label);
        cells.map(move |at| format!("{label},{},{}", at / 24, at % 24))
    };
    (1..=3).flat_map(of_label).collect()
}

fn cells(sandbox: &Sandbox, input: &str) -> Vec<String> {
    sandbox.run(&format!("fit {input} --size 1x1 --each label")).exits(0).columns("label,top,left")
}

#[test]
fn tiles_make_one_grid_in_which_later_data_wins() {
    let sandbox = with_fixtures();
    sandbox.write("all.vrt", vrt(""));
    for input in ["tiles --mosaic", "all.vrt", "tiles/b.tif tiles/a.tif tiles/c.tif --mosaic"] {
        assert_eq!(cells(&sandbox, input), first_slice(), "{input}");
        // What no tile covers is no data, so it is not even among the cells that are 0.
        let valid = sandbox.run(&format!("info {input} --valid")).exits(0);
        assert_eq!(
            valid.columns("rows,cols,set"),
            [format!("20,24,{}", 20 * 24 - 7 * 7)],
            "{input}"
        );
        let corner = sandbox
            .run(&format!("rect {input} --valid --world"))
            .exits(0)
            .columns("top_left_x,top_left_y");
        assert_eq!(
            corner,
            sandbox.run("rect lerc.tif --valid --world").columns("top_left_x,top_left_y")
        );
    }
    assert_ne!(cells(&sandbox, "tiles/c.tif tiles/b.tif tiles/a.tif --mosaic"), first_slice());
    sandbox.run("convert all.vrt -o all.tif").exits(0);
    assert_eq!(cells(&sandbox, "all.tif"), first_slice());
}

#[test]
fn what_needs_resampling_a_function_or_a_network_is_refused_by_name() {
    let sandbox = with_fixtures();
    let whole = vrt("");
    for (changed, named) in [
        (vrt(r#"<DstRect xOff="0" yOff="0" xSize="6" ySize="6"/>"#), "resampling"),
        (whole.replace(r#"xOff="11""#, r#"xOff="11.5""#), "resampling"),
        (whole.replace(r#"band="1""#, r#"subClass="VRTDerivedRasterBand""#), "pixel function"),
        (vrt("<SourceFilename>/vsicurl/c.tif</SourceFilename>"), "network"),
        (vrt("<ScaleRatio>2</ScaleRatio>"), "rescaled"),
        (whole.replace("Byte", "Int16"), "Int16"),
        (whole.replace("c.tif", "gone.tif"), "gone.tif"),
        (whole.replace("tiles/c.tif", "a.vrt"), "another VRT"),
    ] {
        let ran = sandbox.write("a.vrt", changed).run("rect a.vrt").exits(1);
        assert!(ran.columns("error")[0].contains(named), "{named}: {ran:?}");
    }
    let header = "ncols 1\nnrows 1\nyllcorner 0\ncellsize 2\nxllcorner";
    sandbox
        .write("asc/a.asc", format!("{header} 0\n1\n"))
        .write("asc/b.asc", format!("{header} 2\n1\n"));
    assert_eq!(sandbox.run("rect asc --mosaic").exits(0).columns("height,width"), ["1,2"]);
    sandbox.write("asc/b.asc", format!("{header} 3\n1\n"));
    assert!(sandbox.run("rect asc --mosaic").exits(1).stdout.contains("resamples nothing"));
    assert!(sandbox.run("rect tiles lerc.tif --mosaic").exits(1).stdout.contains("int16"));
}

#[test]
fn a_walk_reads_a_vrt_and_its_tiles_and_resume_sees_a_changed_tile() {
    let sandbox = with_fixtures();
    sandbox.write("tiles/all.vrt", vrt("").replace("tiles/", ""));
    assert_eq!(sandbox.run("rect tiles").exits(0).rows().len(), 4);
    sandbox.run("info tiles/all.vrt -o t.csv").exits(0);
    sandbox.write("tiles/b.tif", "damaged");
    sandbox.run("info tiles/all.vrt -o t.csv --resume").exits(1);
}

#[test]
fn lerc_keeps_its_values_and_its_mask() {
    let sandbox = with_fixtures();
    assert_eq!(cells(&sandbox, "lerc.tif"), first_slice());
    assert_eq!(cells(&sandbox, "lerc_nan.tif --valid"), first_slice());
}

#[test]
fn the_bands_of_a_vrt_are_laid_one_by_one() {
    let sandbox = Sandbox::new();
    sandbox
        .write("below.ppm", "P3 2 1 255 5 5 5 5 5 5")
        .write("above.ppm", "P3 2 1 255 7 0 7 7 7 7");
    let source = |name: &str, band: u8, more: &str| {
        format!(
            "<ComplexSource><SourceFilename relativeToVRT='1'>{name}.ppm</SourceFilename>\
             <SourceBand>{band}</SourceBand><NODATA>0</NODATA>{more}</ComplexSource>"
        )
    };
    let colours = [1, 2, 3].map(|band| source("below", band, "") + &source("above", band, ""));
    let opaque = source("below", 1, "<ScaleOffset>255</ScaleOffset><ScaleRatio>0</ScaleRatio>");
    let bands = colours.into_iter().chain([format!("<ColorInterp>Alpha</ColorInterp>{opaque}")]);
    let bands: String =
        bands.map(|band| format!("<VRTRasterBand>{band}</VRTRasterBand>")).collect();
    sandbox.write(
        "a.vrt",
        format!("<VRTDataset rasterXSize='3' rasterYSize='1'>{bands}</VRTDataset>"),
    );
    let found =
        |flags: &str| sandbox.run(&format!("rect a.vrt {flags}")).exits(0).columns("width,left");
    assert_eq!(found("--band 2 --value 5"), ["1,0"]);
    assert_eq!(found("--valid"), ["2,0"]);
    sandbox.write("below.ppm", "P3 2 1 255 5 0 5 0 0 0");
    assert_eq!(found("--valid"), ["2,0"]);
}
