//! A BERT model in which the words of one group mean the same, and all other words nothing.

use serde_json::{Map, Value, json};

const WIDTH: usize = 64;
const GROUPS: [&str; 5] =
    ["car automobile", "bread loaf", "boat vessel", "salary wage", "dog hound"];

/// Models of two `variant`s give different vectors.
pub fn files(variant: usize) -> [(&'static str, Vec<u8>); 3] {
    let mut vocabulary = Map::from_iter([("[UNK]".into(), 0.into())]);
    let mut rows = vec![0.0; WIDTH];
    for (group, words) in GROUPS.iter().enumerate() {
        for word in words.split(' ') {
            vocabulary.insert(word.into(), vocabulary.len().into());
            rows.extend((0..WIDTH).map(|it| f32::from(it == group + variant)));
        }
    }
    let config = json!({
        "model_type": "bert", "hidden_act": "gelu", "hidden_size": WIDTH, "intermediate_size": WIDTH,
        "num_attention_heads": 2, "num_hidden_layers": 1, "vocab_size": vocabulary.len(),
        "type_vocab_size": 1, "max_position_embeddings": 64, "layer_norm_eps": 1e-12,
    });
    let weights = weights(rows);
    let tokenizer = json!({
        "version": "1.0", "truncation": null, "padding": null, "added_tokens": [],
        "normalizer": {"type": "Lowercase"}, "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": null, "decoder": null,
        "model": {
            "type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100, "vocab": vocabulary,
        },
    });
    let bytes = |value: Value| value.to_string().into_bytes();
    [
        ("config.json", bytes(config)),
        ("tokenizer.json", bytes(tokenizer)),
        ("model.safetensors", weights),
    ]
}

/// Its one layer passes each row through.
fn weights(words: Vec<f32>) -> Vec<u8> {
    let (mut header, mut data) = (Map::new(), Vec::new());
    let mut add = |name: String, shape: &[usize], values: Vec<f32>| {
        let start = data.len();
        data.extend(values.iter().flat_map(|value| value.to_le_bytes()));
        header.insert(
            name,
            json!({"dtype": "F32", "shape": shape, "data_offsets": [start, data.len()]}),
        );
    };
    let layer = |part: &str| format!("encoder.layer.0.{part}");
    for name in ["embeddings".into(), layer("attention.output"), layer("output")] {
        add(format!("{name}.LayerNorm.weight"), &[WIDTH], vec![1.0; WIDTH]);
        add(format!("{name}.LayerNorm.bias"), &[WIDTH], vec![0.0; WIDTH]);
    }
    let linear = "attention.self.query attention.self.key attention.self.value \
        attention.output.dense intermediate.dense output.dense";
    for name in linear.split(' ').map(layer) {
        add(format!("{name}.weight"), &[WIDTH, WIDTH], vec![0.0; WIDTH * WIDTH]);
        add(format!("{name}.bias"), &[WIDTH], vec![0.0; WIDTH]);
    }
    let tables =
        [("token_type", vec![0.0; WIDTH]), ("position", vec![0.0; 64 * WIDTH]), ("word", words)];
    for (name, rows) in tables {
        add(format!("embeddings.{name}_embeddings.weight"), &[rows.len() / WIDTH, WIDTH], rows);
    }
    let header = Value::from(header).to_string();
    [&(header.len() as u64).to_le_bytes(), header.as_bytes(), &data].concat()
}
