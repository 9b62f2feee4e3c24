//! A BERT encoder on rten's kernels, which choose the processor's vector instructions at run time.
//!
//! The tokens of several texts are the rows of one matrix, so nothing is padded.

use rten_gemm::{BiasVector, GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_tensor::Matrix;
use rten_vecmath::{Gelu, Normalize, NormalizeOptions, Softmax, Sum, SumSquareSub};
use serde::Deserialize;

use crate::error::ModelError;
use crate::weights::{Tensor, Weights};

/// The keys of `config.json`.
#[derive(Deserialize)]
pub(crate) struct Shape {
    pub hidden_size: usize,
    pub max_position_embeddings: usize,
    intermediate_size: usize,
    num_attention_heads: usize,
    num_hidden_layers: usize,
    vocab_size: usize,
    type_vocab_size: usize,
    layer_norm_eps: f32,
}

pub(crate) struct Encoder {
    pub shape: Shape,
    weights: Weights,
    /// It is half of a model or more, and a text needs few of its rows, so it stays on the disk.
    words: Tensor,
    /// With the embedding of the first token type added.
    positions: Vec<f32>,
    norm: Norm,
    layers: Vec<Layer>,
}

struct Layer {
    /// The queries, keys and values side by side.
    projections: Linear,
    attention_output: Linear,
    attention_norm: Norm,
    widen: Linear,
    narrow: Linear,
    norm: Norm,
}

struct Linear {
    weights: PackedBMatrix<f32>,
    bias: Vec<f32>,
    inputs: usize,
}

struct Norm {
    scale: Vec<f32>,
    bias: Vec<f32>,
    epsilon: f32,
}

const SHAPES_FIT: &str = "the shapes were checked when the model was read";

impl Encoder {
    pub(crate) fn new(shape: Shape, weights: Weights) -> Result<Encoder, ModelError> {
        let (width, wide) = (shape.hidden_size, shape.intermediate_size);
        let sizes = [width, wide, shape.num_attention_heads, shape.type_vocab_size];
        if sizes.contains(&0) || width % shape.num_attention_heads != 0 {
            return Err(ModelError::Unsupported("its sizes do not fit each other".into()));
        }
        let gemm = GemmExecutor::new();
        let linear = |names: &[String], outputs: usize, inputs: usize| {
            let (mut rows, mut bias) = (Vec::new(), Vec::new());
            for name in names {
                rows.extend(weights.whole(&format!("{name}.weight"), &[outputs, inputs])?);
                bias.extend(weights.whole(&format!("{name}.bias"), &[outputs])?);
            }
            let transposed = matrix(&rows, [inputs, bias.len()], [1, inputs]);
            Ok::<_, ModelError>(Linear { weights: gemm.prepack_b(transposed), bias, inputs })
        };
        let norm = |name: &str| {
            Ok::<_, ModelError>(Norm {
                scale: weights.whole(&format!("{name}.LayerNorm.weight"), &[width])?,
                bias: weights.whole(&format!("{name}.LayerNorm.bias"), &[width])?,
                epsilon: shape.layer_norm_eps,
            })
        };
        let mut layers = Vec::new();
        for number in 0..shape.num_hidden_layers {
            let name = |part: &str| format!("encoder.layer.{number}.{part}");
            let projections =
                ["query", "key", "value"].map(|it| name(&format!("attention.self.{it}")));
            layers.push(Layer {
                projections: linear(&projections, width, width)?,
                attention_output: linear(&[name("attention.output.dense")], width, width)?,
                attention_norm: norm(&name("attention.output"))?,
                widen: linear(&[name("intermediate.dense")], wide, width)?,
                narrow: linear(&[name("output.dense")], width, wide)?,
                norm: norm(&name("output"))?,
            });
        }
        let table = |name: &str| format!("embeddings.{name}_embeddings.weight");
        let types = weights.whole(&table("token_type"), &[shape.type_vocab_size, width])?;
        let mut positions =
            weights.whole(&table("position"), &[shape.max_position_embeddings, width])?;
        positions.chunks_mut(width).for_each(|row| add(row, &types));
        let words = weights.tensor(&table("word"), &[shape.vocab_size, width])?;
        let norm = norm("embeddings")?;
        Ok(Encoder { shape, weights, words, positions, norm, layers })
    }

    /// One row for each token of each text. No text may be empty, or longer than the model's limit.
    pub(crate) fn encode(&self, texts: &[&[u32]]) -> Result<Vec<f32>, ModelError> {
        let width = self.shape.hidden_size;
        let count: usize = texts.iter().map(|text| text.len()).sum();
        let mut hidden = vec![0.0; count * width];
        let tokens = texts.iter().flat_map(|text| text.iter().zip(self.positions.chunks(width)));
        for (row, (token, position)) in hidden.chunks_mut(width).zip(tokens) {
            if *token as usize >= self.shape.vocab_size {
                return Err(ModelError::Unsupported("its tokenizer is another model's".into()));
            }
            self.weights.read(self.words, *token as usize * width, row)?;
            add(row, position);
        }
        self.norm.apply(&mut hidden);

        let gemm = GemmExecutor::new();
        let (mut projected, mut wide, mut attended) = (Vec::new(), Vec::new(), Vec::new());
        for layer in &self.layers {
            projected.resize(count * 3 * width, 0.0);
            wide.resize(count * self.shape.intermediate_size, 0.0);
            attended.resize(count * width, 0.0);
            layer.projections.apply(&gemm, &hidden, &mut projected, Output::Replace);
            let mut first = 0;
            for text in texts {
                let output = &mut attended[first * width..][..text.len() * width];
                self.attend(&gemm, &projected[first * 3 * width..], output);
                first += text.len();
            }
            layer.attention_output.apply(&gemm, &attended, &mut hidden, Output::Add);
            layer.attention_norm.apply(&mut hidden);
            layer.widen.apply(&gemm, &hidden, &mut wide, Output::Replace);
            Gelu {}.map_mut(&mut wide);
            layer.narrow.apply(&gemm, &wide, &mut hidden, Output::Add);
            layer.norm.apply(&mut hidden);
        }
        Ok(hidden)
    }

    /// Self-attention among the tokens of one text, whose rows start `projected`.
    fn attend(&self, gemm: &GemmExecutor, projected: &[f32], output: &mut [f32]) {
        let width = self.shape.hidden_size;
        let (count, size) = (output.len() / width, width / self.shape.num_attention_heads);
        let (mut scores, mut mixed) = (vec![0.0; count * count], vec![0.0; count * size]);
        let multiply = |output: &mut [f32], left: Matrix<'_>, right: Matrix<'_>, alpha| {
            let options = GemmOptions { alpha, ..GemmOptions::default() };
            gemm.gemm(output, GemmInputA::Unpacked(left), GemmInputB::Unpacked(right), options)
                .expect(SHAPES_FIT);
        };
        for head in (0..width).step_by(size) {
            let queries = matrix(&projected[head..], [count, size], [3 * width, 1]);
            let keys = matrix(&projected[width + head..], [size, count], [1, 3 * width]);
            let values = matrix(&projected[2 * width + head..], [count, size], [3 * width, 1]);
            multiply(&mut scores, queries, keys, (size as f32).sqrt().recip());
            scores.chunks_mut(count).for_each(|row| _ = Softmax::new_mut(row).dispatch());
            multiply(&mut mixed, matrix(&scores, [count, count], [count, 1]), values, 1.0);
            for (row, part) in output.chunks_mut(width).zip(mixed.chunks(size)) {
                row[head..head + size].copy_from_slice(part);
            }
        }
    }
}

#[derive(PartialEq)]
enum Output {
    Replace,
    /// For a residual connection.
    Add,
}

impl Linear {
    fn apply(&self, gemm: &GemmExecutor, input: &[f32], output: &mut [f32], mode: Output) {
        let input = matrix(input, [input.len() / self.inputs, self.inputs], [self.inputs, 1]);
        let options = GemmOptions {
            beta: if mode == Output::Add { 1.0 } else { 0.0 },
            bias: Some(BiasVector::Row(&self.bias)),
            ..GemmOptions::default()
        };
        gemm.gemm(output, GemmInputA::Unpacked(input), GemmInputB::Packed(&self.weights), options)
            .expect(SHAPES_FIT);
    }
}

impl Norm {
    fn apply(&self, rows: &mut [f32]) {
        let width = self.scale.len();
        for row in rows.chunks_mut(width) {
            let mean = Sum::new(row).dispatch() / width as f32;
            let variance = SumSquareSub::new(row, mean).dispatch() / width as f32;
            let options = NormalizeOptions {
                pre_scale_bias: mean,
                scale: (variance + self.epsilon).sqrt().recip(),
                element_scale: Some(&self.scale),
                bias: 0.0,
                element_bias: Some(&self.bias),
            };
            Normalize::new_mut(row, options).dispatch();
        }
    }
}

fn matrix(values: &[f32], shape: [usize; 2], strides: [usize; 2]) -> Matrix<'_> {
    Matrix::from_slice_with_strides(shape, values, strides).expect(SHAPES_FIT)
}

pub(crate) fn add(sum: &mut [f32], other: &[f32]) {
    sum.iter_mut().zip(other).for_each(|(sum, other)| *sum += other);
}
