"""The works that the methods cite."""

REFERENCES = {
    "HALLMARK": "Liberzon A, Birger C, Thorvaldsdóttir H, et al. The Molecular Signatures Database "
    "hallmark gene set collection. Cell Syst 2015;1:417-425.",
    "HGNC": "Seal RL, Braschi B, Gray K, et al. Genenames.org: the HGNC resources in 2023. Nucleic "
    "Acids Res 2023;51:D1003-D1009.",
    "STRING": "Szklarczyk D, Kirsch R, Koutrouli M, et al. The STRING database in 2023. Nucleic "
    "Acids Res 2023;51:D638-D646.",
    "aalen_johansen": "Aalen OO, Johansen S. An empirical transition matrix for non-homogeneous "
    "Markov chains based on censored observations. Scand J Stat 1978;5:141-150.",
    "benjamini_hochberg": "Benjamini Y, Hochberg Y. Controlling the false discovery rate: a "
    "practical and powerful approach to multiple testing. J R Stat Soc B 1995;57:289-300.",
    "blondel": "Blondel VD, Guillaume JL, Lambiotte R, Lefebvre E. Fast unfolding of communities "
    "in large networks. J Stat Mech 2008;P10008.",
    "cox": "Cox DR. Regression models and life-tables. J R Stat Soc B 1972;34:187-220.",
    "efron": "Efron B. The efficiency of Cox's likelihood function for censored data. J Am Stat "
    "Assoc 1977;72:557-565.",
    "elastic_net": "Zou H, Hastie T. Regularization and variable selection via the elastic net. "
    "J R Stat Soc B 2005;67:301-320.",
    "fine_gray": "Fine JP, Gray RJ. A proportional hazards model for the subdistribution of a "
    "competing risk. J Am Stat Assoc 1999;94:496-509.",
    "graf": "Graf E, Schmoor C, Sauerbrei W, Schumacher M. Assessment and comparison of prognostic "
    "classification schemes for survival data. Stat Med 1999;18:2529-2545.",
    "grambsch": "Grambsch PM, Therneau TM. Proportional hazards tests and diagnostics based on "
    "weighted residuals. Biometrika 1994;81:515-526.",
    "graph_kernel": "Rapaport F, Zinovyev A, Dutreix M, Barillot E, Vert JP. Classification of "
    "microarray data using gene networks. BMC Bioinformatics 2007;8:35.",
    "harrell": "Harrell FE, Califf RM, Pryor DB, Lee KL, Rosati RA. Evaluating the yield of "
    "medical tests. JAMA 1982;247:2543-2546.",
    "hartung_knapp": "Hartung J, Knapp G. A refined method for the meta-analysis of controlled "
    "clinical trials with binary outcome. Stat Med 2001;20:3875-3889.",
    "haufe": "Haufe S, Meinecke F, Görgen K, et al. On the interpretation of weight vectors of "
    "linear models in multivariate neuroimaging. NeuroImage 2014;87:96-110.",
    "holm": "Holm S. A simple sequentially rejective multiple test procedure. Scand J Stat "
    "1979;6:65-70.",
    "kaplan_meier": "Kaplan EL, Meier P. Nonparametric estimation from incomplete observations. "
    "J Am Stat Assoc 1958;53:457-481.",
    "lasso": "Tibshirani R. Regression shrinkage and selection via the lasso. J R Stat Soc B "
    "1996;58:267-288.",
    "nadeau_bengio": "Nadeau C, Bengio Y. Inference for the generalization error. Mach Learn "
    "2003;52:239-281.",
    "network_elastic_net": "Li C, Li H. Network-constrained regularization and variable selection "
    "for analysis of genomic data. Bioinformatics 2008;24:1175-1182.",
    "nogueira": "Nogueira S, Sechidis K, Brown G. On the stability of feature selection "
    "algorithms. J Mach Learn Res 2018;18(174):1-54.",
    "partial_likelihood": "Verweij PJM, van Houwelingen HC. Cross-validation in survival analysis. "
    "Stat Med 1993;12:2305-2314.",
    "ridge": "Hoerl AE, Kennard RW. Ridge regression: biased estimation for nonorthogonal "
    "problems. Technometrics 1970;12:55-67.",
    "svc": "Cortes C, Vapnik V. Support-vector networks. Mach Learn 1995;20:273-297.",
    "svdd": "Tax DMJ, Duin RPW. Support vector data description. Mach Learn 2004;54:45-66.",
    "svr": "Smola AJ, Schölkopf B. A tutorial on support vector regression. Stat Comput "
    "2004;14:199-222.",
    "vickers": "Vickers AJ, Elkin EB. Decision curve analysis: a novel method for evaluating "
    "prediction models. Med Decis Making 2006;26:565-574.",
    "westfall_young": "Westfall PH, Young SS. Resampling-based multiple testing: examples and "
    "methods for p-value adjustment. New York: Wiley; 1993.",
}
"""A loss or a metric is cited by the entry of its own name, if there is one."""


class Citations:
    """Numbers the references in the order in which they are first cited.

    >>> cite = Citations()
    >>> cite("holm"), cite("cox", "holm"), cite.after("ridge regression", "no such work")
    ('[1]', '[1, 2]', 'ridge regression')
    >>> [line[:10] for line in cite.lines]
    ['1. Holm S.', '2. Cox DR.']
    """

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}

    def __call__(self, *keys: str) -> str:
        works = [REFERENCES[key] for key in keys]
        numbers = [self._numbers.setdefault(work, len(self._numbers) + 1) for work in works]
        return f"[{', '.join(map(str, sorted(numbers)))}]"

    def after(self, text: str, key: str) -> str:
        """Follow a text with its citation, if it has one."""
        return f"{text} {self(key)}" if key in REFERENCES else text

    @property
    def lines(self) -> list[str]:
        return [f"{number}. {work}" for work, number in self._numbers.items()]
